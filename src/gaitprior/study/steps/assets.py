from pathlib import Path

from gaitprior import assets
from gaitprior.base.storage import copy_file


def run(packed: Path, target: Path) -> None:
    """Replace the shipped files in `target`, and remove starting gaits that are no longer made."""
    gaits = [path.relative_to(packed) for path in sorted((packed / assets.GAITS.name).iterdir())]
    others = [Path(path.name) for path in (assets.MODEL, assets.PRIOR, assets.REFERENCES)]
    for name in others + gaits:
        copy_file(packed / name, target / name)
        print(f"wrote {target / name}")
    for path in (target / assets.GAITS.name).glob("*.safetensors"):
        if path.relative_to(target) not in gaits:
            path.unlink()
            print(f"removed {path}")
