"""Who tests the learned inverse dynamics, and who calibrates it. Everyone else may train it."""

from gaitprior.data.settings import RUNNERS, VALIDATION_SETS

# No choice rests on their scores. They include all whose own scaled model is public, bar
# the one slow walker, since only those have OpenSim's inverse dynamics as a truth.
TEST = (
    "hamner2010/subject02",
    "opencap2023/subject4",
    "opensim_examples/rajagopal",
    "stanford2013/subject01",
    "uhlrich2022/Subject1",
    *(RUNNERS[place] for place in (0, 6, 7, 9, 10)),  # every third is for the prior's final test
    *(f"li2020/S{number:02}" for number in (4, 6, 9, 12)),
    *(f"schreiber2019/{number}" for number in (2014007, 2014019, 2014048, 2015026, 2015043)),
    *(f"vanderzee2022/p{number}" for number in (3, 7)),
)
# They shape no weight, but set the width of the intervals and the threshold of the flag.
VALIDATION = (
    "opencap2023/subject6",
    "schreiber2019/2014015",
    "schreiber2019/2014025",
    "schreiber2019/2015035",
    "stanford2013/subject02",
    "stanford2013/subject10",
    "vanderzee2022/p5",
)


def role_of(person: str) -> str:
    """One of test, validation and training; or none, for the rest of a set that never trains."""
    if person in (*TEST, *VALIDATION):
        return "test" if person in TEST else "validation"
    return "none" if person.partition("/")[0] in VALIDATION_SETS else "training"
