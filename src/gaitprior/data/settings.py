"""Settings of the corpus and the references, and the role of each data set and person."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from gaitprior.base.settings import Settings, unknown

VALIDATION_SETS = (
    "black2018",
    "bovi2011",
    "fukuchi2017",
    "fukuchi2018",
    "hamner2010",
    "lankford2020",
    "nitschke2023",
    "predsim",
    "schwartz2008",
)
# In order of number, padded as their files are.
RUNNERS = tuple(
    f"fukuchi2017/RBDS{number}"
    for number in ("002", "04", "05", "09", "010", "012", "015", "017", "020", "022", "025", "027")
)

# The corpus is sampled at 100 Hz, so a higher cut-off would alias.
Cutoff = Annotated[float, Field(ge=3, le=50)]


class SignalSettings(Settings):
    """How every recording is conditioned, whether it joins the corpus or a reference."""

    angle_cutoff_hz: Cutoff = 12.0
    force_cutoff_hz: Cutoff = 30.0
    # A pelvis that leans further back than this, on average, has misregistered markers.
    max_posterior_tilt_deg: float = Field(5.0, ge=0)


class CorpusSettings(SignalSettings):
    """Which recordings the prior learns from, and how they are filtered.

    Attributes:
        angle_cutoff_hz: Where the low-pass filter of the angles halves their amplitude.
        force_cutoff_hz: The same for the ground forces.
        max_posterior_tilt_deg: A pelvis that leans further back, on average, is corrected.
        b3d_folder: In the workflow, .b3d files to learn from in place of the sheet's trials.
        max_speed_mps: Faster trials are left out.
        mirror: Whether each trial's mirror image joins it.
        reference_people: They never enter the corpus, and make the walking reference.
    """

    b3d_folder: Path | None = None
    # Above this there is one sprinter, whose joint rates would stretch every channel's scale.
    max_speed_mps: float = Field(6.0, gt=0)
    mirror: bool = True
    reference_people: tuple[str, ...] = (
        "opencap2023/subject4",
        "schreiber2019/2014007",
        "schreiber2019/2014019",
        "schreiber2019/2014048",
        "schreiber2019/2015026",
        "schreiber2019/2015043",
    )


class ReferenceSettings(SignalSettings):
    """How the measured bands are filtered and pooled.

    Attributes:
        angle_cutoff_hz: Where the low-pass filter of the angles halves their amplitude.
        force_cutoff_hz: The same for the ground forces.
        max_posterior_tilt_deg: A pelvis that leans further back, on average, is corrected.
        walk_band_edges_mps: The speeds that divide the held-out walkers' trials into bands.
        sealed_people: Runners whose files are not read, which keeps them for a final test.
    """

    walk_band_edges_mps: tuple[float, ...] = (1.05, 1.45)
    # Every third runner by number.
    sealed_people: tuple[str, ...] = RUNNERS[2::3]

    @field_validator("walk_band_edges_mps")
    @classmethod
    def _check_order(cls, edges_mps: tuple[float, ...]) -> tuple[float, ...]:
        if list(edges_mps) != sorted(set(edges_mps)):
            raise ValueError("the speeds must increase")
        return edges_mps

    @field_validator("sealed_people")
    @classmethod
    def _check_runners(cls, people: tuple[str, ...]) -> tuple[str, ...]:
        for person in people:
            if person not in RUNNERS:
                raise ValueError(unknown("runner", person, RUNNERS))
        return people
