"""What the child process tells its parent, besides the model."""

import math

from gaitprior.base.settings import Settings
from gaitprior.body.model import Model


class Report(Settings):
    """OpenSim's own totals, and a sentence for each way in which the model is not OpenSim's."""

    mass_kg: float
    muscles: int
    muscles_left_out: int  # the notes name each of them
    notes: tuple[str, ...]

    def losses(self, model: Model) -> list[str]:
        """What the converted model lacks, though no note says so."""
        losses = []
        if not math.isclose(model.mass_kg, self.mass_kg, rel_tol=1e-9):
            losses.append(f"it weighs {model.mass_kg:.9g} kg, and {self.mass_kg:.9g} kg in OpenSim")
        if (found := len(model.muscles) + self.muscles_left_out) != self.muscles:
            losses.append(f"it accounts for {found} of OpenSim's {self.muscles} muscles")
        return losses
