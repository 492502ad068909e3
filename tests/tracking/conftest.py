"""The shipped walk stands in for a recording, so that the truth is known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from gaitprior import Scenario, Solution, assets
from gaitprior.analysis.cycle import ground_loads, of_kind, sampled, travel_m
from gaitprior.body.model import Model
from gaitprior.body.points import markers_m
from gaitprior.ocp.tracked import Tracking
from gaitprior.prior.density import Prior
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.solver import track


@pytest.fixture(scope="session")
def model():
    return Model.load(assets.MODEL)


@pytest.fixture(scope="session")
def prior():
    return Prior.load(assets.PRIOR)


@pytest.fixture(scope="session")
def truth(model, shipped_walk):
    """One stride over ground, from right foot strike."""
    samples = sampled(shipped_walk)
    on_treadmill = of_kind(samples, "position")
    positions = on_treadmill.assign(
        pelvis_tx=on_treadmill.pelvis_tx + travel_m(shipped_walk, samples)
    )
    return SimpleNamespace(
        speed_mps=shipped_walk.speed_mps,
        on_treadmill=on_treadmill,
        positions=positions,
        markers_m=markers_m(model, positions),
        forces_bw=of_kind(samples, "force"),
        loads=ground_loads(shipped_walk, samples),
        moments_nm=of_kind(samples, "moment"),
    )


@pytest.fixture(scope="session")
def perfect():
    """Without a solve, a reconstruction of a shipped gait on a treadmill that misses nothing."""

    def reconstruction(gait, *, strides=0.9, rate_hz=50):
        cycle = sampled(gait)
        time_s = np.arange(0, strides * gait.stride_s, 1 / rate_hz)
        columns = {n: np.interp(time_s, cycle.index, cycle[n], period=gait.stride_s) for n in cycle}
        nodes = pd.DataFrame(columns, time_s).assign(floor_m=0.0, speed_mps=gait.speed_mps)
        seen = markers_m(gait.model, of_kind(nodes, "position")).join(of_kind(nodes, "force"))
        nodes = nodes.join(seen.add_prefix("measured/")).reset_index(names="time_s")
        tracking = Tracking(belt_mps=gait.speed_mps, rate_hz=rate_hz)
        record = {
            "weights": dict(tracking.weights),
            "costs": dict.fromkeys(dict(tracking.weights), 0.0),
            "stages": (gait.record.stages[-1].model_copy(update={"nodes": len(nodes)}),),
        }
        scenario = Scenario().replace(solver={"full_cycle": True})
        return Solution(
            scenario, gait.model, gait.record.model_copy(update=record), nodes, tracking
        )

    return reconstruction


@pytest.fixture(scope="session")
def skeleton_solve(model, prior, truth):
    """A quick solve: a few nodes of single stance, without muscles."""

    def solve(measured=None, **settings):
        measured = measured or Measurements(truth.markers_m, truth.forces_bw)
        tracking = Tracking(**{"rate_hz": 25, "belt_mps": 0} | settings)
        return track(model, measured, (0.2, 0.4), tracking, Scenario(), prior, muscles=False)

    return solve


@pytest.fixture(scope="session")
def write_trc():
    def write(path, table_m, *, unit="m", prefix=""):
        names = [prefix + name.removesuffix("_x") for name in table_m.columns[::3]]
        lines = [
            "PathFileType\t4\t(X/Y/Z)\tfile.trc",
            "DataRate\tNumFrames\tNumMarkers\tUnits",
            f"100\t{len(table_m)}\t{len(names)}\t{unit}",
            "Frame#\tTime\t" + "\t\t\t".join(names),
        ]
        scaled = table_m * {"m": 1, "mm": 1000}[unit]
        for frame, (time_s, row) in enumerate(scaled.iterrows(), 1):
            cells = ("" if np.isnan(value) else f"{value:.6f}" for value in row)
            lines.append("\t".join([str(frame), f"{time_s:.6f}", *cells]))
        path.write_text("\n".join(lines) + "\n")
        return path

    return write
