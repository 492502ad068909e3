"""Public OpenSim models, from their files to a walk with the shipped prior."""

import lzma
import re

import pytest

from gaitprior import export, import_model, simulate, summarise

ROUGHLY = {"nodes": 15, "tolerance": 1, "constraint_tolerance": 1e-2, "barrier": 1e-3}
LUMBAR_LOCK = r'(<Coordinate name="lumbar_\w+">.*?<locked>)\s*false'


@pytest.mark.parametrize(
    ("name", "locks_lumbar", "knee_sign"),
    [("gait2392_thelen2003muscle", True, -1), ("RajagopalLaiUhlrich2023", False, 1)],
)
def test_it_walks(mirror, tmp_path, monkeypatch, name, locks_lumbar, knee_sign):
    monkeypatch.setenv("CC", "no-compiler")  # compiling takes longer than it saves in one solve
    text = lzma.decompress((mirror / "models" / f"{name}.osim.xz").read_bytes()).decode()
    if locks_lumbar:
        text = re.sub(LUMBAR_LOCK, r"\1true", text, flags=re.DOTALL)
    (tmp_path / "own.osim").write_text(text, encoding="utf-8")
    model = import_model(tmp_path / "own.osim")
    assert ("lumbar_bending" not in model.coordinate) == locks_lumbar
    model.save(tmp_path / "own.json")

    walk = simulate(model=tmp_path / "own.json", speed=1.3, solver=ROUGHLY)
    summary = summarise(walk)
    assert (summary["status"], summary["gait"]) == ("converged", "walk")
    assert 95 < summary["cadence_spm"] < 125
    assert 0.9 < (knee_sign * walk.nodes["position/knee_angle_r"]).max() < 1.3
    export(walk, tmp_path / "walk")
    assert (tmp_path / "walk" / "report.png").is_file()
