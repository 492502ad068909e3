from pathlib import Path

import pytest

from gaitprior.base.errors import InputError
from gaitprior.study.claims import CLAIMS
from gaitprior.study.config import Study, load_study
from gaitprior.study.report.contents import Declaration, contents
from gaitprior.study.report.page import caption_html

CAPTIONS = Path(__file__).parents[3] / "workflow/report"
STUDY = Study.model_validate(
    {
        "name": "trial",
        "experiments": {"soft_ground": {"question": "contact", "vary": {"seed": [1]}}},
    }
)


def described(*names, captions=CAPTIONS):
    return [
        (item.path.name, item.section, item.caption and item.caption.relative_to(captions))
        for item in contents(names, STUDY, captions)
    ]


def test_results_come_in_reading_order_each_once_with_its_caption():
    assert described(
        *("mine.pdf", "losses_improved.png", "soft_ground.csv", "soft_ground.png"),
        *("soft_ground.pdf", "kinetics.csv", "kinetics.png", "animation.gif", "headline.png"),
        *("headline.png", "weakness_of_mine.png"),
    ) == [
        ("headline.png", "Headline", Path("figures/headline.rst")),
        ("kinetics.png", "Across speeds", Path("figures/kinetics.rst")),
        ("kinetics.csv", "Across speeds", Path("tables/kinetics.rst")),
        ("soft_ground.png", "Hypotheses", Path("figures/contact.rst")),
        ("soft_ground.csv", "Hypotheses", Path("tables/experiment.rst")),
        ("losses_improved.png", "Priors", Path("figures/losses.rst")),
        ("mine.pdf", "Other results", None),
        ("weakness_of_mine.png", "Other results", None),
    ]


def test_an_experiments_own_caption_replaces_that_of_its_question(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "contents.yaml").write_text("sections: {}")
    for name in ("contact", "soft_ground"):
        (tmp_path / f"figures/{name}.rst").write_text(name)
    [(_, _, caption)] = described("soft_ground.png", captions=tmp_path)
    assert caption == Path("figures/soft_ground.rst")


def test_each_claim_has_a_figure_and_each_declared_column_is_one_of_its_table():
    root = CAPTIONS.parents[1]
    study = load_study([root / "config/config.yaml"])
    items = contents(sorted(root.glob("results/published/*.[cp][sn][vg]")), study, CAPTIONS)
    assert {claim for i in items if not i.is_table for claim in i.entry.claims} == {*CLAIMS}
    columns = {}  # experiments on one question share an entry
    for item in (item for item in items if item.is_table):
        heading = item.path.read_text(encoding="utf-8").partition("\n")[0]
        columns.setdefault(item.entry.columns, set()).update(heading.split(","))
    assert [name for wanted, found in columns.items() for name in {*wanted} - found] == []


def test_a_misspelt_key_of_the_declaration_is_refused_with_its_place(tmp_path):
    (tmp_path / "contents.yaml").write_text("sections:\n  Mine:\n    mine: {title: A, colums: [x]}")
    with pytest.raises(InputError, match=r"contents\.yaml: .*did you mean 'columns'"):
        Declaration.load(tmp_path)


def test_every_caption_of_the_project_opens_with_a_title():
    captions = list(CAPTIONS.glob("*/*.rst"))
    assert captions
    for path in captions:
        assert caption_html(path).startswith("<p><strong>"), path


@pytest.mark.parametrize(
    "fault", ["**never closed", ".. raw:: html\n\n   <b>x</b>", ".. include:: other.rst"]
)
def test_a_faulty_caption_is_refused_with_its_file_and_line(tmp_path, fault):
    (tmp_path / "other.rst").write_text("Other text.")
    (tmp_path / "mine.rst").write_text(f"Fine.\n\n{fault}\n")
    with pytest.raises(InputError, match=r"mine\.rst:3: "):
        caption_html(tmp_path / "mine.rst")
