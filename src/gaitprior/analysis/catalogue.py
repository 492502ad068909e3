"""Every measure of a gait, for the summary, `compare` and all tables.

An entry is a function. Its name is the measure's, and its docstring is the definition that
docs/measures.md gives. It returns None if the model lacks what it needs.
"""

from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from gaitprior.analysis.cycle import measured_cycle, of_kind, powers_w
from gaitprior.analysis.sides import Leg, solved_legs
from gaitprior.body import energy
from gaitprior.body.anatomy import KNEE
from gaitprior.body.points import TRUNK, joints_m, points_m, trunk_leans_deg
from gaitprior.body.typical import STANDING_PER_BASAL
from gaitprior.data import cycles
from gaitprior.ocp.outputs import muscle_rate_w
from gaitprior.ocp.solution import Solution

PLYOMETRIC_BW = 4.0  # sprinters stay below this

Place = Literal["summary", "sides", "compare", "report"]
_CLINICAL: tuple[Place, ...] = "sides", "compare", "report"
_OF_THE_BODY: tuple[Place, ...] = "summary", "compare", "report"
F = TypeVar("F", bound=Callable[[Any], float | None])


class Measure(NamedTuple):
    compute: Callable[[Any], float | None]  # of a `Leg` if it has `legs`, else of a `Solution`
    label: str
    unit: str
    decimals: int  # that are printed; an effect that rounds to zero has no sign
    shown_in: tuple[Place, ...]
    legs: Callable[[list[Any]], float] | None  # what makes one value of the two legs'
    needs_stride: bool

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def of(self, solution: Solution, legs: list[Leg]) -> float | None:
        if self.needs_stride and not solution.first_stride_s:
            return None
        if not self.legs:
            return _plain(self.compute(solution))
        values = [self.compute(leg) for leg in legs]
        return None if None in values else _plain(self.legs(values))


MEASURES: dict[str, Measure] = {}


def measure(solution: Solution, names: Iterable[str], side: str | None = None) -> dict[str, Any]:
    """Measures of a gait, by name. One that cannot be had is None.

    With `side`, "r" or "l", a leg's measures are of that leg, and all need a whole stride.
    """
    if side and not solution.first_stride_s:
        return dict.fromkeys(names)
    legs = solved_legs(solution, side)
    return {name: MEASURES[name].of(solution, legs) for name in names}


def shown_in(place: Place) -> list[str]:
    return [name for name, own in MEASURES.items() if place in own.shown_in]


def _plain(value: float | None) -> Any:
    return np.asarray(value).item()


def _entry(
    label: str,
    unit: str,
    decimals: int,
    *places: Place,
    legs: Callable[[list[Any]], float] | None = None,
    needs_stride: bool = True,
) -> Callable[[F], F]:
    def add(compute: F) -> F:
        MEASURES[compute.__name__] = Measure(
            compute, label, unit, decimals, places, legs, needs_stride
        )
        return compute

    return add


@_entry("Speed", "m/s", 2, "summary", "compare", needs_stride=False)
def speed_mps(gait: Solution) -> float:
    """The mean forward speed."""
    return gait.speed_mps


@_entry("Cadence", "steps/min", 1, "summary", "compare")
def cadence_spm(gait: Solution) -> float:
    """Steps a minute, at two a stride."""
    return 120 / gait.stride_s


@_entry("Stride frequency", "Hz", 3)
def stride_frequency_hz(gait: Solution) -> float:
    """Strides a second."""
    return 1 / gait.stride_s


@_entry("Cost of transport", "J/kg/m", 2, "summary", "compare", needs_stride=False)
def cost_of_transport(gait: Solution) -> float | None:
    """The gross metabolic cost: the muscles' mean rate without smoothing, plus the basal rate."""
    rates_w = of_kind(gait.nodes, "metabolic_rate")
    return None if rates_w.empty else _cost(gait, rates_w.sum(axis=1).mean())


@_entry("Net cost of transport", "J/kg/m", 2, *_OF_THE_BODY, needs_stride=False)
def net_cost_of_transport(gait: Solution) -> float | None:
    """The cost of transport less that of quiet standing, which is 1.3 times the basal rate."""
    gross = cost_of_transport(gait)
    return None if gross is None else gross - STANDING_PER_BASAL * _cost(gait, 0)


@_entry("Metabolic power", "W/kg", 2)
def metabolic_power_w_per_kg(gait: Solution) -> float | None:
    """The gross cost of transport times the speed."""
    cost = cost_of_transport(gait)
    return None if cost is None else cost * gait.speed_mps


@_entry("Net metabolic power", "W/kg", 2)
def net_metabolic_power_w_per_kg(gait: Solution) -> float | None:
    """The net cost of transport times the speed."""
    cost = net_cost_of_transport(gait)
    return None if cost is None else cost * gait.speed_mps


@_entry("Umberger's cost", "J/kg/m", 2)
def cost_umberger(gait: Solution) -> float | None:
    """A prediction's cost of transport by Umberger's model, whatever was optimised."""
    return _cost(gait, muscle_rate_w(gait, "umberger")) if gait.is_periodic else None


@_entry("Prior's surprise", "", 2, "summary", "compare", needs_stride=False)
def prior_surprise(gait: Solution) -> float:
    """How unusual the prior finds the gait: 0 is typical of validation gait, and each unit is one
    interquartile range less likely. A solve is normally below 0, and above 2 is odd.
    """
    return gait.record.prior_surprise


@_entry("Prior's term", "nats per channel", 2, needs_stride=False)
def prior_value(gait: Solution) -> float | None:
    """The prior's term before its weight. Higher is less likely."""
    return gait.record.costs.get("prior")


@_entry("Duty factor", "", 3, "summary", "sides", "compare", legs=fmean)
def duty_factor(leg: Leg) -> float:
    """The share of the cycle in which the foot bears over 0.1 body weights."""
    return cycles.duty_factor(leg.vertical_bw)


@_entry("Contacts", "per cycle", 0, "summary", "sides", legs=max)
def contacts_per_cycle(leg: Leg) -> int:
    """The strikes of the foot. More than 1 is a scuff or a bounce."""
    around_bw = np.append(leg.vertical_bw, leg.vertical_bw[0])
    return len(cycles.foot_strikes(np.arange(len(around_bw)), around_bw))


@_entry("Step time", "s", 3, "sides", legs=fmean)
def step_time_s(leg: Leg) -> float:
    """The time from the other foot's strike to this one's."""
    return (leg.strike_s - leg.other.strike_s) % leg.gait.stride_s


@_entry("Step length", "m", 3, "sides", "compare", legs=fmean)
def step_length_m(leg: Leg) -> float:
    """The distance from the other foot's mean centre of pressure to this one's."""
    (own_m, own_s), (other_m, other_s) = leg.footprint, leg.other.footprint
    return own_m - other_m + leg.gait.speed_mps * ((own_s - other_s) % leg.gait.stride_s)


@_entry("Step width", "m", 3, *_OF_THE_BODY)
def step_width_m(gait: Solution) -> float | None:
    """The lateral distance between the ankles, weighted by their loads. Negative if they cross."""
    if not _has(gait, ankles := ("talus_r", "talus_l")):
        return None
    lateral_m = joints_m(gait.model, of_kind(gait.cycle_nodes, "position"), ankles)[:, :, 2]
    loads_bw = gait.cycle_nodes[["force/grf_y_r", "force/grf_y_l"]].to_numpy()
    right_m, left_m = (lateral_m * loads_bw).sum(axis=0) / loads_bw.sum(axis=0)
    return right_m - left_m


@_entry("Peak vertical force", "BW", 2, "summary", "sides", "compare", legs=max, needs_stride=False)
def peak_force_bw(leg: Leg) -> float:
    """The largest vertical force under the foot."""
    return leg.vertical_bw.max()


@_entry("Peak forward force", "BW", 3, "compare", legs=fmean)
def push_off_bw(leg: Leg) -> float:
    """The largest forward force under the foot."""
    return leg.at_nodes("force/grf_x").max()


@_entry("Peak backward force", "BW", 3, legs=fmean)
def peak_braking_bw(leg: Leg) -> float:
    """The largest backward force under the foot."""
    return -leg.at_nodes("force/grf_x").min()


@_entry("First force peak", "BW", 2, legs=fmean)
def first_force_peak_bw(leg: Leg) -> float:
    """The largest vertical force in the first half of stance."""
    return leg.force_from_strike_bw[: (leg.stance.sum() + 1) // 2].max(initial=0)


@_entry("Second force peak", "BW", 2, legs=fmean)
def second_force_peak_bw(leg: Leg) -> float:
    """The largest vertical force in the second half of stance."""
    return leg.force_from_strike_bw[leg.stance.sum() // 2 :].max()


@_entry("Impact peak", "BW", 2, legs=fmean)
def impact_peak_bw(leg: Leg) -> float:
    """The vertical force where it first stops rising after the foot's strike."""
    return leg.force_from_strike_bw[loading_nodes(leg) - 1]


@_entry("Loading", "nodes", 0, legs=min)
def loading_nodes(leg: Leg) -> int:
    """The nodes from foot strike to the first peak of the vertical force, that one included."""
    return int(np.argmax(np.diff(leg.force_from_strike_bw) < 0)) + 1


@_entry("Plyometric", "", 0, legs=max)
def plyometric(leg: Leg) -> bool:
    """Whether the vertical force peaks above 4 body weights. The paper gives no threshold."""
    return peak_force_bw(leg) > PLYOMETRIC_BW


@_entry("Peak hip flexion", "°", 1, "compare", legs=fmean)
def hip_flexion_deg(leg: Leg) -> float:
    """The hip's largest flexion."""
    return leg.curve("hip_flexion").max()


@_entry("Peak hip extension", "°", 1, "compare", legs=fmean)
def hip_extension_deg(leg: Leg) -> float:
    """The hip's largest extension."""
    return -leg.curve("hip_flexion").min()


@_entry("Peak hip adduction", "°", 1, legs=fmean)
def hip_adduction_deg(leg: Leg) -> float | None:
    """The hip's largest adduction."""
    has_it = f"hip_adduction_{leg.side}" in leg.gait.model.coordinate
    return leg.curve("hip_adduction").max() if has_it else None


@_entry("Peak knee flexion", "°", 1, "compare", legs=fmean)
def knee_flexion_deg(leg: Leg) -> float:
    """The knee's largest flexion."""
    return leg.curve("knee_flexion").max()


@_entry("Knee flexion in early stance", "°", 1, legs=fmean)
def stance_knee_flexion_deg(leg: Leg) -> float:
    """The knee's largest flexion in the first half of stance."""
    stance = leg.curve("knee_flexion")[leg.curve("grf_y") > cycles.STRIKE_BW]
    return stance.head(len(stance) // 2).max()


@_entry("Peak dorsiflexion", "°", 1, "compare", legs=fmean)
def dorsiflexion_deg(leg: Leg) -> float:
    """The ankle's largest dorsiflexion."""
    return leg.curve("ankle_angle").max()


@_entry("Peak plantarflexion", "°", 1, "compare", legs=fmean)
def plantarflexion_deg(leg: Leg) -> float:
    """The ankle's largest plantarflexion."""
    return -leg.curve("ankle_angle").min()


@_entry("Hip flexion at contact", "°", 1, *_CLINICAL, legs=fmean)
def contact_hip_flexion_deg(leg: Leg) -> float:
    """The hip's flexion at the foot's strike."""
    return leg.curve("hip_flexion")[0]


@_entry("Knee flexion at contact", "°", 1, *_CLINICAL, legs=fmean)
def contact_knee_flexion_deg(leg: Leg) -> float:
    """The knee's flexion at the foot's strike."""
    return leg.curve("knee_flexion")[0]


@_entry("Dorsiflexion at contact", "°", 1, *_CLINICAL, legs=fmean)
def contact_dorsiflexion_deg(leg: Leg) -> float:
    """The ankle's dorsiflexion at the foot's strike."""
    return leg.curve("ankle_angle")[0]


@_entry("Foot pitch at contact", "°", 1, *_CLINICAL, legs=fmean)
def contact_foot_pitch_deg(leg: Leg) -> float | None:
    """The angle of the sole, from heel to ball, to the ground at the foot's strike. It is positive
    in a heel strike, and negative in a forefoot strike.
    """
    heel, *others = leg.spheres
    if not (ahead := [sphere for sphere in others if sphere.segment == heel.segment]):
        return None
    sole = [(s.segment, (s.centre_m[0], s.centre_m[1] - s.radius_m, 0)) for s in (heel, ahead[-1])]
    heel_m, ball_m = points_m(leg.gait.model, leg.positions, sole).swapaxes(0, 1)
    x_m, y_m, z_m = (ball_m - heel_m).T
    return leg.at_strike(np.degrees(np.arctan2(y_m, np.hypot(x_m, z_m))))


@_entry("Least knee flexion in stance", "°", 1, *_CLINICAL, legs=fmean)
def least_stance_knee_flexion_deg(leg: Leg) -> float | None:
    """The knee's least flexion while the foot is loaded: high in a crouch, and negative if the
    knee is overextended.
    """
    stance = leg.in_stance(leg.curve("knee_flexion"))
    return None if stance.empty else stance.min()


@_entry("Toe clearance", "mm", 0, *_CLINICAL, legs=fmean)
def toe_clearance_mm(leg: Leg) -> float | None:
    """The least height of the contact spheres of the foot's foremost segment, in the middle half
    of swing. It is negative if they scuff.
    """
    if not leg.mid_swing.any():
        return None
    toes = [sphere for sphere in leg.spheres if sphere.segment == leg.spheres[-1].segment]
    centres_m = points_m(leg.gait.model, leg.positions, ((s.segment, s.centre_m) for s in toes))
    return 1e3 * (centres_m[leg.mid_swing, :, 1] - [s.radius_m for s in toes]).min()


@_entry("Pelvic drop in stance", "°", 1, *_CLINICAL, legs=fmean)
def stance_pelvic_drop_deg(leg: Leg) -> float | None:
    """How far the other side of the pelvis drops while the foot is loaded: Trendelenburg's sign."""
    drop = -leg.outward * leg.in_stance(leg.from_strike("pelvis_list"))
    return None if drop.empty else drop.max()


@_entry("Trunk lean over the foot", "°", 1, *_CLINICAL, legs=fmean)
def stance_trunk_lean_deg(leg: Leg) -> float | None:
    """The trunk's peak sideways lean towards the foot while that is loaded: Duchenne's sign."""
    if not (_has(leg.gait, TRUNK) and leg.stance.any()):
        return None
    return (leg.outward * trunk_leans_deg(leg.gait.model, leg.positions)[1])[leg.stance].max()


@_entry("Pelvic drop", "°", 1, "summary", "compare")
def pelvic_drop_deg(gait: Solution) -> float:
    """The peak pelvic list, to either side."""
    return measured_cycle(gait)["pelvis_list"].abs().max()


@_entry("Sideways trunk lean", "°", 1, "summary", "compare")
def trunk_lean_deg(gait: Solution) -> float | None:
    """The peak frontal angle, in the world, of the line from the lumbar joint to mid-shoulder."""
    positions = of_kind(gait.cycle_nodes, "position")
    return abs(trunk_leans_deg(gait.model, positions)[1]).max() if _has(gait, TRUNK) else None


@_entry("Forward trunk lean", "°", 1, *_OF_THE_BODY, needs_stride=False)
def forward_lean_deg(gait: Solution) -> float | None:
    """The mean lean of the line from the lumbar joint to mid-shoulder, the way the hips face."""
    positions = of_kind(gait.nodes, "position")
    return trunk_leans_deg(gait.model, positions)[0].mean() if _has(gait, TRUNK) else None


@_entry("Peak hip extension moment", "N·m/kg", 2, *_CLINICAL, legs=fmean)
def hip_extension_moment_nm_per_kg(leg: Leg) -> float:
    """The largest net moment that extends the hip."""
    return -leg.moment_nm_per_kg("hip_flexion").min()


@_entry("Peak hip flexion moment", "N·m/kg", 2, *_CLINICAL, legs=fmean)
def hip_flexion_moment_nm_per_kg(leg: Leg) -> float:
    """The largest net moment that flexes the hip."""
    return leg.moment_nm_per_kg("hip_flexion").max()


@_entry("Peak hip abduction moment", "N·m/kg", 2, *_CLINICAL, legs=fmean)
def hip_abduction_moment_nm_per_kg(leg: Leg) -> float | None:
    """The largest net moment that abducts the hip."""
    if f"hip_adduction_{leg.side}" not in leg.gait.model.coordinate:
        return None
    return -leg.moment_nm_per_kg("hip_adduction").min()


@_entry("Peak knee extension moment", "N·m/kg", 2, *_CLINICAL, legs=fmean)
def knee_extension_moment_nm_per_kg(leg: Leg) -> float:
    """The largest net moment that extends the knee."""
    flexion_sign = leg.gait.model.coordinate[f"{KNEE}_{leg.side}"].flexion_sign
    return (-flexion_sign * leg.moment_nm_per_kg(KNEE)).max()


@_entry("Peak plantarflexion moment", "N·m/kg", 2, *_CLINICAL, legs=fmean)
def plantarflexion_moment_nm_per_kg(leg: Leg) -> float:
    """The largest net moment that plantarflexes the ankle."""
    return -leg.moment_nm_per_kg("ankle_angle").min()


@_entry("Peak hip power", "W/kg", 2, *_CLINICAL, legs=fmean)
def hip_power_w_per_kg(leg: Leg) -> float:
    """The largest power that the hip's net flexion moment generates."""
    return leg.power_w_per_kg("hip_flexion").max()


@_entry("Peak knee power", "W/kg", 2, *_CLINICAL, legs=fmean)
def knee_power_w_per_kg(leg: Leg) -> float:
    """The largest power that the knee's net moment generates."""
    return leg.power_w_per_kg(KNEE).max()


@_entry("Peak ankle power", "W/kg", 2, *_CLINICAL, legs=fmean)
def ankle_power_w_per_kg(leg: Leg) -> float:
    """The largest power that the ankle's net moment generates."""
    return leg.power_w_per_kg("ankle_angle").max()


@_entry("Peak hip joint force", "BW", 2, *_CLINICAL, legs=fmean)
def hip_joint_force_bw(leg: Leg) -> float | None:
    """The largest force between pelvis and femur."""
    return leg.peak_joint_force_bw("hip")


@_entry("Peak knee joint force", "BW", 2, *_CLINICAL, legs=fmean)
def knee_joint_force_bw(leg: Leg) -> float | None:
    """The largest force between femur and tibia."""
    return leg.peak_joint_force_bw("knee")


@_entry("Peak ankle joint force", "BW", 2, *_CLINICAL, legs=fmean)
def ankle_joint_force_bw(leg: Leg) -> float | None:
    """The largest force between tibia and talus."""
    return leg.peak_joint_force_bw("ankle")


@_entry("Ankle's positive work", "J/kg", 3, "compare", legs=fmean)
def ankle_work_j_per_kg(leg: Leg) -> float:
    """The positive work of the ankle's net moment in a stride, that of any device included."""
    return leg.work_j_per_kg("ankle_angle").clip(min=0).sum()


@_entry("Hip's net work", "J/kg", 3, legs=fmean)
def hip_net_work_j_per_kg(leg: Leg) -> float:
    """The positive less the negative work of the hip's flexion moment in a stride."""
    return leg.work_j_per_kg("hip_flexion").sum()


@_entry("Knee's net work", "J/kg", 3, legs=fmean)
def knee_net_work_j_per_kg(leg: Leg) -> float:
    """The positive less the negative work of the knee's moment in a stride."""
    return leg.work_j_per_kg(KNEE).sum()


@_entry("Ankle's net work", "J/kg", 3, legs=fmean)
def ankle_net_work_j_per_kg(leg: Leg) -> float:
    """The positive less the negative work of the ankle's moment in a stride."""
    return leg.work_j_per_kg("ankle_angle").sum()


@_entry("Positive joint power", "W/kg", 2)
def positive_power_w_per_kg(gait: Solution) -> float:
    """The mean positive power of the coordinates that muscles drive, each taken apart."""
    model = gait.model
    driven_w = powers_w(gait.cycle_nodes).drop(
        columns=[*model.root_coordinates, *model.torque_driven]
    )
    return driven_w.clip(lower=0).sum(axis=1).mean() / model.mass_kg


@_entry("Triceps surae peak", "activation", 2, legs=fmean)
def triceps_surae_peak(leg: Leg) -> float | None:
    """The peak activation of soleus and gastrocnemii, weighted by their maximal forces."""
    activation = leg.activation("triceps_surae")
    return None if activation is None else activation.max()


@_entry("Saturation", "share of stance", 2, legs=fmean)
def abductor_saturation(leg: Leg) -> float | None:
    """The share of stance in which the hip abductors' weighted activation is above 0.9."""
    activation, stance = leg.activation("hip_abductors"), leg.stance
    return None if activation is None else (activation[stance] > 0.9).mean()


def _cost(gait: Solution, muscles_w: float) -> float:
    return energy.cost_of_transport(
        muscles_w / gait.model.mass_kg, gait.body.basal_w_per_kg, gait.speed_mps
    )


def _has(gait: Solution, segments: Iterable[str]) -> bool:
    return {*segments} <= {segment.name for segment in gait.model.segments}
