"""What the workflow made and the package ships, so that simulating needs no download."""

from pathlib import Path

FOLDER = Path(__file__).parent
MODEL = FOLDER / "model.json"
PRIOR = FOLDER / "prior.safetensors"
DYNAMICS = FOLDER / "dynamics.safetensors"
PRIOR_OF_0_1_0 = FOLDER / "prior-0.1.0.safetensors"  # its results need it, so it never changes
REFERENCES = FOLDER / "references.safetensors"
POLICY = FOLDER / "policy.safetensors"
GAITS = FOLDER / "gaits"


def gait_name(gait: str, speed_mps: float) -> str:
    """The file name of a starting gait, in `GAITS`."""
    return f"{gait}_{speed_mps:.2f}.safetensors"


def nearest_gait(gait: str, speed_mps: float) -> Path:
    """The shipped walk or run whose speed is nearest."""
    speeds = {path: float(path.stem.partition("_")[2]) for path in sorted(GAITS.glob(f"{gait}_*"))}
    return min(speeds, key=lambda path: abs(speeds[path] - speed_mps))
