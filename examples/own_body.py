"""How does a small person walk at the same speed as a tall one?

    python examples/own_body.py            # scales the shipped body
    python examples/own_body.py X.osim     # scales your OpenSim model

The bodies and their gaits are written to results/own_body/.
"""

import logging
import sys
from pathlib import Path

import gaitprior

OUT = Path("results/own_body")
PEOPLE = {"small": {"height_m": 1.5, "mass_kg": 50}, "tall": {"height_m": 1.9, "mass_kg": 85}}

logging.basicConfig(level="INFO", format="%(message)s")
generic = gaitprior.import_model(sys.argv[1]) if len(sys.argv) > 1 else None

for name, size in PEOPLE.items():
    gaitprior.scale_model(generic, **size).save(OUT / f"{name}.json")
    walk = gaitprior.simulate(model=OUT / f"{name}.json", speed=1.3)
    gaitprior.export(walk, OUT / name)
    summary = gaitprior.summarise(walk)
    print(
        f"{name}: {summary['status']}, {summary['cadence_spm']:.0f} steps/min, "
        f"{summary['cost_of_transport']:.2f} J/kg/m"
    )
print(f"To watch them: gaitprior view {' '.join(str(OUT / name) for name in PEOPLE)}")
