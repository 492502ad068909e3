import csv
from pathlib import Path

import pytest

from gaitprior.base.errors import InputError
from gaitprior.data.sources import load_sources

CONFIG = Path(__file__).parents[2] / "config"
YAML = "lab:\n  role: training\n  content: a walk\n  credit: A. Walker\n  licence: MIT\n"
ROW = f"lab,lab/walk.mot,10,{'a' * 64},http://127.0.0.1/walk.mot\n"


def load(folder, yaml=YAML, rows=ROW):
    (folder / "sources.yaml").write_text(yaml)
    (folder / "files.csv").write_text("dataset,path,bytes,sha256,url\n" + rows)
    return load_sources(folder)


def test_files_are_found_by_data_set_and_by_path(tmp_path):
    sources = load(tmp_path, rows=ROW + ",,,,\n\n")
    assert sources.files == sources.files_of("lab") == [sources.file("lab/walk.mot")]
    assert sources.datasets["lab"].credit == "A. Walker"
    with pytest.raises(InputError, match="did you mean 'lab'"):
        sources.files_of("lap")
    with pytest.raises(InputError, match=r"did you mean 'lab/walk\.mot'"):
        sources.file("lab/wak.mot")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"yaml": YAML.replace("licence", "license")}, "lab: unknown key 'license'; did you mean"),
        ({"yaml": YAML.replace("training", "test")}, "sources.yaml: lab: role"),
        ({"yaml": "lab: MIT"}, "lab: expected role"),
        ({"rows": ""}, "lab: files.csv lists no file"),
        ({"rows": ROW + ROW}, "line 3: lab/walk.mot is listed twice"),
        ({"rows": ROW.replace("lab", "lap")}, "line 2: unknown data set 'lap'"),
        ({"rows": ROW.replace("aaaa", "a")}, "line 2: sha256"),
        ({"rows": ROW.replace(",10,", ",0,")}, "line 2: bytes"),
        ({"rows": ROW.replace("http:", "file:")}, "line 2: url"),
        ({"rows": ROW.replace("lab/", "lab/../../")}, "must lie under lab/"),
        ({"rows": ROW.replace("lab/", "/lab/")}, "must lie under lab/"),
    ],
)
def test_a_faulty_list_is_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, **change)


def test_every_listed_url_is_pinned_to_a_commit():
    files = load_sources(CONFIG).files
    assert files
    assert all(len(file.url.split("/")[5]) == 40 for file in files)


def test_the_sheet_of_trials_uses_only_listed_files_of_training_sets():
    sources = load_sources(CONFIG)
    with (CONFIG / "trials.csv").open(encoding="utf-8") as sheet:
        used = {row[key] for row in csv.DictReader(sheet) for key in ("angle_file", "force_file")}
    roles = {sources.datasets[sources.file(path).dataset].role for path in used - {""}}
    assert roles == {"training"}


@pytest.mark.parametrize("separator", [";", "\t", ", "])
def test_a_list_saved_by_a_spreadsheet_reads_the_same(tmp_path, separator):
    clean, path = load(tmp_path), tmp_path / "files.csv"
    path.write_text("Our files\n" + path.read_text().replace(",", separator) + " \n", "utf-16")
    assert load_sources(tmp_path) == clean
