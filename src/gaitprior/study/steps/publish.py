from pathlib import Path

from gaitprior.base.errors import InputError

MAX_BYTES = 20_000_000


def run(folder: Path) -> None:
    """Refuse a folder of published results that is too large to commit."""
    sizes = {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}
    total = sum(sizes.values())
    if total > MAX_BYTES:
        largest = sorted(sizes, key=lambda path: -sizes[path])[:3]
        raise InputError(
            f"{folder}: {total / 1e6:.2f} MB is over the limit of {MAX_BYTES / 1e6:g} MB; "
            "the largest are " + ", ".join(f"{p.name} ({sizes[p] / 1e6:.1f} MB)" for p in largest)
        )
    print(f"{folder}: {len(sizes)} files, {total / 1e6:.2f} MB")
