import pytest

from gaitprior.data.force_columns import centre_columns, force_columns

OTHERS = ["time", "pelvis_tx", "com_vx", "arm_flex_r", "force_max", "ground_marker_px"]


@pytest.mark.parametrize(
    ("force", "centre", "moment", "axes"),
    [
        ("ground_force_{n}_v{a}", "ground_force_{n}_p{a}", "ground_force_{n}_m{a}", "xyz"),
        ("{n}_ground_force_v{a}", "{n}_ground_force_p{a}", "{n}_ground_torque_{a}", "xyz"),
        ("ground_force_v{a}_{n}", "ground_force_p{a}_{n}", "ground_torque_{a}_{n}", "xyz"),
        ("plate{n}_force_{a}", "plate{n}_cop_{a}", "plate{n}_moment_{a}", "xyz"),
        ("f{n}_{a}", "p{n}_{a}", "m{n}_{a}", "123"),
        ("f{n}_{a}", "p{n}_{a}", "m{n}_{a}", "xyz"),
        ("F{a}{n}", "COP{a}{n}", "M{a}{n}", "xyz"),
        ("FP{n}.Force{a}", "FP{n}.CoP{a}", "FP{n}.Moment{a}", "XYZ"),
        ("P01_force{n}_F{a}", "P01_force{n}_p{a}", "P01_force{n}_T{a}", "xyz"),
    ],
)
def test_each_plate_gets_its_own_columns_in_any_order(force, centre, moment, axes):
    def named(pattern, plate):
        return {axis: pattern.format(n=plate, a=a) for axis, a in zip("xyz", axes, strict=True)}

    names = [name for p in (force, centre, moment) for n in (1, 2) for name in named(p, n).values()]
    plates = force_columns(names := [*OTHERS, *reversed(names)])
    assert list(plates.values()) == [named(force, 2), named(force, 1)]
    assert [centre_columns(p, names) for p in plates] == [named(centre, 2), named(centre, 1)]
