"""Recordings that are outside the prior, on which `gaitprior reconstruct` itself is tried."""

RUNNER_MODEL = "hamner2010/subject02_scaled.osim"
RUNNER_MARKERS = "hamner2010/subject02_running.trc"
RUNNER_FORCES = "hamner2010/subject02_running_grf.mot"
RUNNER_PLATES = {"r": "ground_force_v", "l": "1_ground_force_v"}
RUNNER_SPAN_S = (1.0, 2.5)

PERSON = "opencap2023/subject4"
# Each one's joint angles, with knee flexion positive, and the span in which it happens.
MOVEMENTS = {
    "walk": (f"{PERSON}/walking1_ik.mot", (0.1, 1.2)),
    "sit_to_stand": ("opencap2023/other_movements/subject4/STS1_ik.mot", (0.8, 2.2)),
    "drop_jump": ("opencap2023/other_movements/subject4/DJ1_ik.mot", (1.2, 2.4)),
}
FILES = (RUNNER_MODEL, RUNNER_MARKERS, RUNNER_FORCES, *(file for file, _ in MOVEMENTS.values()))
