"""Public files, and the bodies, corpus and references that are made of them."""

import hashlib

from gaitprior.data.addbiomechanics import b3d_files


def b3d_listing(_):
    """The files are no inputs, as there are thousands. A change of their list reruns the rule."""
    if not (folder := study.corpus.b3d_folder):
        return ""
    if not folder.is_dir():
        refuse(f"corpus.b3d_folder: {folder}: no such folder")
    listing = [(str(path), path.stat().st_size) for path in b3d_files(folder)]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


# The checksums say all that a fetch does, so no change of code repeats it.
add_rule("fetch", files([RAW / "{name}.sha256"]), local=True, code="")
add_rule("inverse_kinematics", [f"{OUT}/data/kinematics/{{name}}/trials.csv"])
add_rule("preprocess", files(plan.maker(plan.corpus).outputs), b3d_files=b3d_listing)
add_rules(job for path, job in plan.jobs.items() if path.is_relative_to(f"{OUT}/data"))
