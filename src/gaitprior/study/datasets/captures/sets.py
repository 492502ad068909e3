"""Each set's people, and how its files are read. All that is particular to a set is here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy.io import loadmat

from gaitprior.body.model import Marker
from gaitprior.data.sources import Sources
from gaitprior.formats.c3d import read_force_plates
from gaitprior.formats.read import read_table
from gaitprior.formats.table import xyz
from gaitprior.study.datasets.captures.landmarks import Layout
from gaitprior.tracking.axes import turned

# They never enter the corpus, so that they can test whatever learns from it.
HELD_OUT = tuple(f"li2020/S{number:02}" for number in (4, 6, 9, 12))
# Their plates lag their markers by about 50 ms, and not by the same in every trial.
OUT_OF_STEP = ("li2020/S02", "li2020/S07")


class Walk(NamedTuple):
    """A trial, by time, with x forward, y up and z right."""

    name: str
    markers_m: pd.DataFrame
    plates_n: Sequence[pd.DataFrame]  # the force on the foot; overground, in the order of the steps
    sides: str  # of the foot on each plate
    belt_mps: float = 0.0


class Session(NamedTuple):
    """All that was recorded of one person."""

    layout: Layout
    walks: Sequence[Walk]
    standing_m: pd.DataFrame | None = None
    mass_kg: float | None = None  # None takes it from the forces


def people(sources: Sources, *, held_out: bool = False) -> dict[str, list[str]]:
    """The files of those who train, or of those who are held out, by their name in a corpus."""
    found: dict[str, list[str]] = {}
    for file in sorted(sources.files_of(*SETS), key=lambda file: file.path):
        if person := SETS[file.dataset].person_of(Path(file.path)):
            found.setdefault(f"{file.dataset}/{person}", []).append(file.path)
    return {person: files for person, files in found.items() if (person in HELD_OUT) == held_out}


def read_session(person: str, files: Sequence[str], raw: Path) -> Session:
    """Read a person's files, as `people` lists them, from the folder of the public data."""
    return SETS[person.partition("/")[0]].read([raw / file for file in files])


def _vanderzee2022(files: Sequence[Path]) -> Session:
    layout = Layout(
        {
            "asis": "{}ASI",
            "sacrum": "SACR",
            "knee": "{}LEP",
            "inner_knee": "{}MEP",
            "ankle": "{}LML",
            "inner_ankle": "{}MML",
            "heel": "{}CAL",
            "fifth_metatarsal": "{}5TH",
            "shoulder": "{}AC",
            "elbow": "{}EP",
            "wrist": "{}WR",
        },
        {"femur_{}": ["{}GTR", "{}TH1", "{}TH2", "{}TH3"], "tibia_{}": ["{}SH1", "{}SH2", "{}SH3"]},
    )
    arms = [(f"L{name}", f"R{name}", "z") for name in ("AC", "EP", "WR")]  # exchanged in p6
    turn, walks = _turn("-y +z -x"), []
    for path in files:
        data = loadmat(path, simplify_cells=True)["data"]
        seen = data["TargetData"]  # p9 has no markers above the pelvis
        names = [marker.name for marker in layout.markers if f"{marker.name}_pos_proc" in seen]
        places_m = np.hstack([seen[f"{name}_pos_proc"][:, :3] for name in names])
        markers_m = _relabelled(turned(_sampled(places_m, 120, xyz(names)), turn), arms)
        plates = [turned(_sampled(data["Force"][f"force{n}"], 1200), turn) for n in (1, 2)]
        belt_mps = 1.8 if "trial13" in path.name else 1.25
        walks.append(Walk(path.stem, markers_m, plates, "lr", belt_mps))
    return Session(layout, walks)


_LI2020_KG = (66.0, 73.5, 78.3, 76.8, 46.8, 59.0, 54.5, 58.7, 57.3, 78.0, 71.5, 68.9)
_LI2020_PAIRS = (
    *((f"L{name}", f"R{name}", "z") for name in ("ASI", "PSI")),
    *((f"L{name}", f"L{name}2", "z") for name in ("KNE", "ANK")),
    *((f"R{name}2", f"R{name}", "z") for name in ("KNE", "ANK")),
    *((f"{side}HEE", f"{side}TOE", "x") for side in "RL"),
)


def _li2020(files: Sequence[Path]) -> Session:
    layout = Layout(
        {
            "asis": "{}ASI",
            "psis": "{}PSI",
            "knee": "{}KNE",
            "inner_knee": "{}KNE2",
            "ankle": "{}ANK",
            "inner_ankle": "{}ANK2",
            "heel": "{}HEE",
            "second_metatarsal": "{}TOE",
        },
        {"femur_{}": ["{}HIP"], "tibia_{}": ["{}TIB"]},
    )
    folder, turn = files[0].parent, _turn("+y +z +x")

    def rows(path: Path, per_frame: int) -> pd.DataFrame:
        """Vicon's export has five lines of header, and counts 100 frames a second."""
        table = pd.read_csv(path, skiprows=5, header=None).dropna(subset=[0, 1])
        return table.iloc[:, 2:].set_axis((table[0] + table[1] / per_frame).to_numpy() / 100)

    def markers_m(path: Path) -> pd.DataFrame:
        labels = pd.read_csv(path, skiprows=2, nrows=0).filter(regex=r":\w").columns
        names = xyz(label.partition(":")[2].replace("HEEL", "HEE") for label in labels)
        table = turned(rows(path, 1).iloc[:, : len(names)].set_axis(names, axis=1) / 1e3, turn)
        return _relabelled(table, _LI2020_PAIRS)

    walks = []
    for name in (path.stem.removesuffix("_grf") for path in files if path.stem.endswith("_grf")):
        on_plates = rows(folder / f"{name}_grf.csv", 10)
        plates = [turned(-on_plates.iloc[:, first : first + 3], turn) for first in (1, 10)]
        walks.append(Walk(name, markers_m(folder / f"{name}_markers.csv"), plates, "lr"))
    mass_kg = _LI2020_KG[int(folder.name[1:]) - 1]
    return Session(layout, walks, markers_m(folder / "static_markers.csv"), mass_kg)


def _kneeloads_dm(files: Sequence[Path]) -> Session:
    """Walking, he wore no markers on knees or ankles, so his own model places those on the legs.

    His arms are left out, as one hand seems to hold a rail.
    """
    folder, turn = files[0].parent, _turn("-x +y -z")
    on_legs = "Thigh_Superior Thigh_Inferior Thigh_Lateral Shank_Inferior Shank_Lateral Toe"
    own = [m for m in _osim_markers(folder / "DM.osim") if m.name[2:] in on_legs.split()]
    layout = Layout(
        {"asis": "{}_Asis", "psis": "{}_Psis", "heel": "{}_Heel", "shoulder": "{}_Shoulder"},
        {
            "torso": ["Sternum", "Neck", "Xiphoid", "Thoracic"],
            "calcn_{}": ["{}_Hindfoot", "{}_Midfoot_Superior"],
        },
        own,
    )
    walks = []
    for name, belt_mps in {"slow1": 0.5, "med1": 0.8, "set1": 1.0, "ss1": 1.2}.items():
        markers_m = turned(_read(folder / f"DM_ngait_tm_{name}_new.trc"), turn)
        forces = _read(folder / f"DM_ngait_tm_{name}_grf_filt.sto")
        plates = [turned(forces.filter(like=f"force_{n}_v"), turn) for n in (1, 2)]
        walks.append(Walk(name, markers_m, plates, "lr", belt_mps))
    return Session(layout, walks)


# Both sets come from one laboratory, in Madison.
_MADISON = Layout(
    {
        "asis": "{}.ASIS",
        "psis": "{}.PSIS",
        "knee": "{}.Knee",
        "inner_knee": "{}.Mkn",
        "ankle": "{}.Ankle",
        "inner_ankle": "{}.Man",
        "heel": "{}.Heel",
        "fifth_metatarsal": "{}.MT5",
        "shoulder": "{}.Shoulder",
        "elbow": "{}.Elbow",
        "wrist": "{}.Wrist",
    },
    {
        "torso": ["{}.Clavicle"],
        "femur_{}": ["{}.TH1", "{}.TH2", "{}.TH3"],
        "tibia_{}": ["{}.SH1", "{}.SH2", "{}.SH3"],
    },
)


def _lenhart2015(files: Sequence[Path]) -> Session:
    folder = files[0].parent
    forces = _read(folder / "overground_17_grf.mot")
    plates = [forces.filter(like=f"force_{n}_v") for n in (1, 2, 3)]
    walk = Walk("overground_17", _read(folder / "overground_17.trc"), plates, "lrl")
    return Session(_MADISON, [walk], _read(folder / "static1.trc"))


def _silder2008(files: Sequence[Path]) -> Session:
    folder, turn = files[0].parent, _turn("+x +z -y")
    forces = pd.read_csv(folder / "OA1_80_1.forces", sep="\t", skiprows=4)
    plates = [_sampled(forces.filter(regex=f"F.{n}").to_numpy(), 2000) for n in (1, 2, 3)]
    markers_m = turned(_read(folder / "OA1_80_1.trc"), turn)
    return Session(
        _MADISON, [Walk("OA1_80_1", markers_m, [turned(p, turn) for p in plates], "rlr")]
    )


def _horst2019(files: Sequence[Path]) -> Session:
    layout = Layout(
        {
            "iliac_crest": "{} ILIAC",
            "sacrum": "SACRUM",
            "knee": "{} KNEE LAT",
            "inner_knee": "{} KNEE MED",
            "ankle": "{} ANKLE LAT",
            "inner_ankle": "{} ANKLE MED",
            "heel": "{} HEEL",
            "first_metatarsal": "{} FOOT MED",
            "fifth_metatarsal": "{} FOOT LAT",
            "shoulder": "{} ACROMION",
            "elbow": "{} ELBOW LAT",
            "wrist": "{} WRIST",
        },
        {
            "torso": ["C7", "STERNUM", "{} BACK"],
            "femur_{}": ["{} THIGH 2", "{} THIGH 3", "{} THIGH 4"],
            "tibia_{}": ["{} SHANK 1", "{} SHANK 2", "{} SHANK 3", "{} SHANK 4"],
        },
    )

    def markers_m(path: Path, turn: np.ndarray) -> pd.DataFrame:
        """The wrists' labels are misspelt in three ways. Each wrist is the mean of its two."""
        table = _read(path)
        wrists = {
            f"{side} WRIST_{axis}": table.filter(regex=f"{side} W.*_{axis}").mean(
                axis=1, skipna=False
            )
            for side in "RL"
            for axis in "xyz"
        }
        return turned(table.join(pd.DataFrame(wrists)), turn)

    standing, *trials = files
    turn, walks = _turn("+x +z -y"), []
    for path in trials:
        forces = read_force_plates(path).data.set_index("time")
        plates = [turned(forces.filter(like=f"plate{n}_force"), turn) for n in (1, 2)]
        walks.append(Walk(path.stem, markers_m(path, turn), plates, "rl"))
    # He stood across the walkway.
    return Session(layout, walks, markers_m(standing, _turn("+y +z +x")))


def _relabelled(markers_m: pd.DataFrame, pairs: Iterable[tuple[str, str, str]]) -> pd.DataFrame:
    """Mend exchanged labels. Of each pair, the second marker must lie farther along the axis."""
    names: dict[str, str] = {}
    for first, second, axis in pairs:
        along_m = markers_m.reindex(columns=[f"{first}_{axis}", f"{second}_{axis}"])
        if along_m.diff(axis=1).iloc[:, 1].dropna().lt(0).mean() > 0.5:
            names |= dict(zip(xyz([first, second]), xyz([second, first]), strict=True))
    return markers_m.rename(columns=names)


def _turn(axes: str) -> np.ndarray:
    """From the laboratory's axes that point forward, up and right."""
    return np.array([int(a[0] + "1") * np.eye(3)["xyz".index(a[1])] for a in axes.split()])


def _read(path: Path) -> pd.DataFrame:
    return read_table(path).data.set_index("time")


def _sampled(values: np.ndarray, rate_hz: int, columns: list[str] | None = None) -> pd.DataFrame:
    return pd.DataFrame(values, np.arange(len(values)) / rate_hz, columns)


def _osim_markers(path: Path) -> Iterator[Marker]:
    for marker in ElementTree.parse(path).iter("Marker"):
        x, y, z = map(float, marker.findtext("location", "").split())
        segment = marker.findtext("socket_parent_frame", "").rpartition("/")[2]
        yield Marker(name=marker.attrib["name"], segment=segment, location_m=(x, y, z))


class MarkerSet(NamedTuple):
    read: Callable[[Sequence[Path]], Session]  # one person's files, in the order of their names
    person_of: Callable[[Path], str | None]  # None for a file that is not read


SETS = {
    "vanderzee2022": MarkerSet(_vanderzee2022, lambda path: path.name.partition("_")[0]),
    "li2020": MarkerSet(_li2020, lambda path: path.parent.name if path.suffix == ".csv" else None),
    "kneeloads_dm": MarkerSet(_kneeloads_dm, lambda _: "DM"),
    "lenhart2015": MarkerSet(_lenhart2015, lambda _: "subject"),
    "silder2008": MarkerSet(_silder2008, lambda _: "OA1"),
    "horst2019": MarkerSet(_horst2019, lambda _: "S01"),
}
