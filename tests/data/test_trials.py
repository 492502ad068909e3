import pytest

from gaitprior.base.errors import InputError
from gaitprior.data.settings import CorpusSettings
from gaitprior.data.trials import Entry, read_rows, read_trials

HEADER = "dataset,person,gait,speed_mps,mass_from_grf_kg,angle_file,knee_flexion_sign,valid_s,mask"
ROW = "lab,lab/zoë,walk,1.2,70,lab/a.mot,-1,0:2.5,pro_sup_r pro_sup_l"
SHEET = f"{HEADER}\n{ROW}\n"


@pytest.mark.parametrize(
    "content",
    [
        SHEET.encode(),
        SHEET.encode("cp1252"),
        SHEET.replace(",", "\t").encode("utf-16"),
        SHEET.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        f"{HEADER.upper()},\n,,,\n{ROW.replace(',', ' , ')},\n\n".encode(),
        f"sep=;\nOur trials; spring\n\n{SHEET.replace(',', ';').replace('2.5', '2,5')}".encode(),
        SHEET.replace("1.2", '"1,2"').replace("lab/a", "lab\\a").replace("walk", "Walk").encode(),
        SHEET.replace("speed_mps", "Speed (m/s)").replace("-1", "−1").encode(),
        f"{HEADER},drop,force_file,force_shift_s\n{ROW},NA,NA,n/a\n".encode(),
        f'{HEADER},note\n{ROW},"tired,\n\nsaid ""stop"""\n'.encode(),
        SHEET.replace("speed_mps", '"Speed\r\n(m/s)"')
        .replace("_r pro", "_r\npro")
        .replace("pro_sup_r", '"pro_sup_r')
        .replace("_l\n", '_l"\n')
        .encode(),
        f",Age,{HEADER},Notes,task,emg_file,Age\n0,31,{ROW},fine,a,b.csv,31\n".encode(),
    ],
)
def test_the_sheet_is_read_as_spreadsheets_save_it(tmp_path, content):
    (tmp_path / "trials.csv").write_bytes(content)
    (trial,) = read_trials(tmp_path / "trials.csv")
    assert (trial.person, trial.name, trial.files) == ("lab/zoë", "lab/a", ["lab/a.mot"])
    assert (trial.valid_s, trial.mask) == ((0, 2.5), ("pro_sup_r", "pro_sup_l"))
    assert (trial.gait, trial.speed_mps, trial.knee_flexion_sign) == ("walk", 1.2, -1)


def test_a_name_in_another_case_or_unicode_form_is_the_same_person(tmp_path):
    (tmp_path / "a.csv").write_bytes("Subject,Angle file\nZoë,a.mot\nZOE\u0308,b.mot\n".encode())
    assert [row.person for row in read_rows(tmp_path / "a.csv", Entry).values()] == ["Zoë"] * 2


def test_one_name_for_both_feet_points_to_its_repeat(tmp_path):
    (tmp_path / "trials.csv").write_text("person,angle_file,right_force,left_force\na,a.mot,v,v\n")
    with pytest.raises(InputError, match=r"line 2: v is given for both feet; .* is v_2"):
        read_rows(tmp_path / "trials.csv", Entry)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",mask", ",masks", "line 1: unknown column 'masks'; did you mean 'mask'"),
        ("speed_mps", "Speed", "line 1: unknown column 'speed'; did you mean 'speed_mps'"),
        (ROW, f'{ROW[:-19]}"pro_sup_r\npro_sup_l"\n{ROW}', "line 4: lab/a.mot is listed twice"),
        (ROW, f'"{ROW}\n{ROW}', "line 2: a quote is not closed"),
        (ROW, f'"{ROW}\n"{ROW}', "line 2: a quote is not closed"),
        (",mask", ",", "line 2: 'pro_sup_r pro_sup_l' is in a column that has no name"),
        (",mask", ",gait", "line 1: the column 'gait' is given twice"),
        (ROW, "", "line 1: no trials follow"),
        (",pro_sup_r pro_sup_l", "", "line 2: 8 cells for 9 columns"),
        ("1.2", "fast", "line 2: speed_mps: .* not 'fast'"),
        ("-1", "2", "line 2: knee_flexion_sign must be 1 or -1"),
        ("0:2.5", "3:2.5", "line 2: the span 3:2.5 does not end after it starts"),
        ("pro_sup_l", "prosup_l", "line 2: mask: .* did you mean 'pro_sup_l'"),
        (",mask", ",force_file", "line 2: a force_file needs both"),
        (ROW, f"{ROW}\n{ROW}", "line 3: lab/a.mot is listed twice"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_line(tmp_path, old, new, message):
    (tmp_path / "trials.csv").write_text(SHEET.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=f"trials.csv: {message}"):
        read_trials(tmp_path / "trials.csv")


def test_the_project_sheet_has_the_people_who_are_held_out(project_sheet):
    people = {trial.person for trial in read_trials(project_sheet)}
    assert people > set(CorpusSettings().reference_people)
