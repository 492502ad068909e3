import io
from dataclasses import replace
from html import escape

import numpy as np
import pytest
from PIL import Image, ImageColor

from gaitprior.analysis.catalogue import measure
from gaitprior.analysis.cycle import gait_cycle, of_kind, sampled
from gaitprior.body.scaling import scaled
from gaitprior.plots.body import Ball, Part, locate
from gaitprior.plots.muscles import COLORS, routes
from gaitprior.plots.playback import ARROW_M_PER_BW, playback
from gaitprior.viewer import player_html
from gaitprior.viewer.page import page_html
from gaitprior.viewer.player import payload

PANES = "document.querySelector('.gp-player').player.panes"
HOSTILE = "</script><img src=x onerror=\"window.hit=1\"><!-- $data & 'é'/<script>"
THIGH_NAMED = ".gp-pointed:text-matches('^Right (rectus femoris|vastus).*activation')"
CAMERA = f"{PANES}[0].player.camera.position.toArray()"
NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"


@pytest.fixture
def play(open_page, tmp_path):
    def open_player(gaits, after="", before=""):
        path = tmp_path / "page.html"
        text = f'<!doctype html><meta charset="utf-8">{player_html(gaits)}{after}'
        path.write_text(text, encoding="utf-8")
        return open_page(path, before)

    return open_player


def settle(page):
    """Wait until each pane has drawn the gait that its list names."""
    shown = "pane => pane.body?.frames && pane.gait === pane.player.data.gaits[pane.list.value]"
    page.wait_for_function(f"{PANES}.every({shown})")
    page.evaluate("new Promise(requestAnimationFrame)")


def picture(page):
    settle(page)
    box = page.locator("canvas").first.bounding_box()
    inside = box | {"x": box["x"] + 5, "y": box["y"] + 35, "width": box["width"] - 10}
    inside["height"] -= 70  # without the captions and the focus ring
    return np.asarray(Image.open(io.BytesIO(page.screenshot(clip=inside))).convert("RGB"), int)


def place_of(page, muscle):
    """On the screen, in the first pane."""
    return page.evaluate(
        f"""{PANES}.map(({{ body, canvas, player }}) => {{
          const {{ geometry }} = body.muscles.find(({{ name }}) => name === "{muscle}");
          geometry.computeBoundingSphere();
          const {{ x, y }} = geometry.boundingSphere.center.clone().project(player.camera);
          const box = canvas.getBoundingClientRect();
          return [box.x + (box.width * (1 + x)) / 2, box.y + (box.height * (1 - y)) / 2];
        }})[0]"""
    )


def changed_share(before, after):
    return (np.abs(after - before).max(axis=2) > 20).mean()


def test_it_draws_a_body_that_the_controls_move(play, shipped_walk):
    page = play({"walk": shipped_walk})
    first = picture(page)
    red, _, blue = first.transpose(2, 0, 1)
    assert (red - blue > 60).mean() > 0.003  # muscles
    assert (blue - red > 60).mean() > 0.0003  # a force
    assert changed_share(first, picture(page)) == 0

    page.locator(".gp-scrub").fill("30")
    scrubbed = picture(page)
    assert changed_share(first, scrubbed) > 0.01
    assert page.inner_text(".gp-percent") == "30 %"

    page.mouse.move(*place_of(page, "rect_fem_r"))
    page.wait_for_selector(THIGH_NAMED)

    page.mouse.move(300, 200)
    page.mouse.down()
    page.mouse.move(400, 200)
    page.mouse.up()
    turned = picture(page)
    assert changed_share(scrubbed, turned) > 0.01

    page.mouse.wheel(0, -600)
    page.wait_for_function(f"{PANES}[0].player.camera.position.length() < 4")
    assert changed_share(turned, picture(page)) > 0.01

    page.keyboard.press("Space")
    page.wait_for_function(f"{PANES}[0].cycles > 0.31")
    assert page.inner_text(".gp-play") == "Pause"


def test_poses_colours_and_forces_are_those_of_the_solutions(play, shipped_walk, shipped_run):
    tall = replace(shipped_run, model=scaled(shipped_run.model, length=1.2, mass=1))
    page, percent, off_axis_m = play({"walk": shipped_walk, "run": tall}), 17, (0.1, 0.2, 0.3)
    page.locator(".gp-scrub").fill(str(percent))
    settle(page)
    bodies = page.evaluate(
        f"""{PANES}.map(({{ body }}) => ({{
          frames: Object.fromEntries([...body.frames].map(([name, m]) => [name, m.elements])),
          colors: Object.fromEntries(body.muscles.map((m) => [m.name, m.material.color.getHex()])),
          arrows: body.arrows.map((arrow) => arrow.visible && [
            arrow.position.toArray(),
            arrow.head.localToWorld(arrow.up.clone()).sub(arrow.position).toArray(),
          ]),
        }}))"""
    )
    for body, solution in zip(bodies, (shipped_walk, tall), strict=True):
        model, motion = solution.model, playback(solution)
        names = [segment.name for segment in model.segments]
        probes = Part("", [Ball(name, 0, off_axis_m) for name in names])
        ((expected_m,),) = locate(model, [probes], motion.positions.iloc[[percent]])
        frames = np.reshape([body["frames"][name] for name in names], (-1, 4, 4))
        assert ([*off_axis_m, 1] @ frames)[:, :3] == pytest.approx(expected_m, abs=0.003)

        activations = of_kind(sampled(solution), "activation").iloc[percent]
        assert body["colors"].keys() == set(activations.index)
        steps = [COLORS.index(f"#{body['colors'][name]:06x}") for name in activations.index]
        roots = np.sqrt(activations.clip(0, 1).to_numpy())
        assert np.divide(steps, len(COLORS) - 1) == pytest.approx(roots, abs=0.02)

        (tail_m, arrow_m), left = body["arrows"]
        force_bw = gait_cycle(solution).loc[percent, ["grf_x_r", "grf_y_r", "grf_z_r"]].to_numpy()
        assert arrow_m == pytest.approx(ARROW_M_PER_BW * force_bw, abs=0.005)
        assert tail_m == pytest.approx(motion.centres_m[percent, 0], abs=0.002)
        assert not left


def test_labels_are_grouped_stay_text_and_play_on_a_click(play, shipped_walk, failed_run):
    gaits = {"a/1": shipped_walk, "b/1": shipped_walk, "a/2": shipped_walk, HOSTILE: failed_run}
    link = f'<p style="margin-top:3000px" data-play="{escape(HOSTILE)}"><i>show</i></p>'
    page = play(gaits, after=link)
    settle(page)
    groups = page.locator(".gp-pane select").first.evaluate(
        "list => [...list.children].map((g) => [g.label, ...[...g.children].map((o) => o.text)])"
    )
    hostile = ["<", f"{HOSTILE} (not converged)"]
    assert groups == [["a", "a/1", "a/2"], ["b", "b/1"], hostile]
    assert page.locator(".gp-failure").all_inner_texts() == ["", ""]

    page.click("[data-play] i")
    assert page.evaluate(f"window.played && document.activeElement === {PANES}[0].list")
    page.locator(".gp-pane select").last.select_option(label="a/2")
    settle(page)
    assert page.evaluate(f"{PANES}.map((pane) => pane.gait.label)") == [HOSTILE, "a/2"]
    assert page.evaluate("scrollY") < 100
    assert page.inner_text(".gp-failure") == f"Not converged: {failed_run.record.status}"
    assert page.evaluate("[window.hit, document.images.length]") == [None, 0]

    page.locator(".gp-pane select").first.select_option(label="a/2")
    settle(page)
    assert page.evaluate(f"{PANES}.map((pane) => pane.gait.label)") == ["a/2", HOSTILE]


def test_it_says_and_draws_what_differs(play, shipped_walk, shipped_run):
    changes = {"slope_percent": 10, "body": {"loads": {"torso": {"mass_kg": 20, "up_m": 0.1}}}}
    laden = replace(shipped_run, scenario=shipped_run.scenario.replace(**changes))
    page = play({"lab/seed=1+plain": shipped_walk, "lab/seed=1+laden": laden})
    settle(page)
    assert page.locator(".gp-label").all_inner_texts() == ["plain", "laden"]
    plain, edited = page.locator(".gp-pane > .gp-own").all_inner_texts()
    assert plain.startswith("Load on the trunk: none\nSlope: none")
    assert edited.startswith("Load on the trunk: mass 20 kg, up 0.1 m\nSlope: 10 %")
    assert "Energy model" not in page.text_content(".gp-panes")
    a, b = (measure(gait, ["cadence_spm"])["cadence_spm"] for gait in (shipped_walk, laden))
    cadence = page.inner_text(".gp-differences div:has-text('Cadence') dd")
    assert cadence == f"{a:.1f} → {b:.1f}\n{b - a:+.1f}"

    centre_m = page.evaluate(
        f"""{PANES}[1].body.gear.map((load) => {{
          load.geometry.computeBoundingSphere();
          return load.localToWorld(load.geometry.boundingSphere.center.clone()).toArray();
        }})"""
    )
    (load,) = laden.body.loads
    parts = [Part("", [Ball("torso", 0, load.place_m)])]
    x, y, z = locate(laden.model, parts, playback(laden).positions.iloc[[0]])[0][0][0]
    cos, sin = np.cos(np.arctan(0.1)), np.sin(np.arctan(0.1))
    assert centre_m == [pytest.approx([x * cos - y * sin, x * sin + y * cos, z], abs=0.005)]

    page.select_option(".gp-muscle", label="Right soleus")
    page.locator(".gp-scrub").fill("20")
    settle(page)
    texts = page.locator(".gp-pointed").all_inner_texts()
    for text, gait in zip(texts, (shipped_walk, laden), strict=True):
        name, _, value = text.rpartition(" ")
        assert name == "Right soleus (soleus_r): activation"
        assert float(value) == pytest.approx(
            sampled(gait)["activation/soleus_r"].iloc[20], abs=0.011
        )


def test_a_phone_scrolls_past_it_and_fingers_and_keys_work_it(
    open_page, tmp_path, shipped_walk, shipped_run
):
    path = tmp_path / "page.html"
    path.write_text(page_html({"walk": shipped_walk, "run": shipped_run}), encoding="utf-8")
    page = open_page(path, phone=True)
    settle(page)
    cut_off = "(all) => all.filter((e) => e.getBoundingClientRect().right > 390).length"
    assert page.locator("body *").evaluate_all(cut_off) == 0
    page.touchscreen.tap(*place_of(page, "rect_fem_r"))
    page.wait_for_selector(THIGH_NAMED)

    def from_target():
        return np.subtract(page.evaluate(CAMERA), (0, 0.85, 0))

    start = from_target()
    page.locator("canvas").first.press("ArrowLeft")
    turned = from_target()
    assert np.degrees(np.arctan2(turned[0], turned[2])) == pytest.approx(40)
    page.keyboard.press("+")
    assert from_target() == pytest.approx(0.85 * turned)
    page.keyboard.press("ArrowDown")
    assert from_target()[1] > start[1]

    touches = page.context.new_cdp_session(page)

    def swipe(right_px, down_px):
        for kind, share in ("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1):
            points = [{"x": 60 + share * right_px, "y": 300 + share * down_px}]
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    before = from_target()
    swipe(80, 0)
    assert np.linalg.norm(from_target() - before) > 1
    assert page.evaluate("scrollY") == 0
    swipe(0, -150)
    page.wait_for_function("scrollY > 50")


def test_without_webgl_it_says_what_to_do(play, shipped_walk):
    page = play({"walk": shipped_walk}, '<p data-play="walk">show</p>', before=NO_WEBGL)
    page.click("[data-play]")
    assert "needs WebGL 2" in page.inner_text("[role=alert]")
    assert page.locator(".gp-stage").is_hidden()


def test_a_gait_takes_a_few_kilobytes_and_shares_its_body(shipped_gait):
    heavier = replace(shipped_gait, model=scaled(shipped_gait.model, length=1, mass=1.1))
    one, two = {"a": shipped_gait}, {"a": shipped_gait, "b": heavier}
    assert len(player_html(two)) - len(player_html(one)) < 8000


def test_a_muscle_of_unknown_name_is_left_out(shipped_walk):
    model = shipped_walk.model
    renamed = model.muscles[0].model_copy(update={"name": "novel_r"})
    odd = replace(
        shipped_walk,
        model=model.model_copy(update={"muscles": (renamed, *model.muscles[1:])}),
        nodes=shipped_walk.nodes.rename(columns=lambda n: n.replace("glut_med1_r", "novel_r")),
    )
    usual, other = payload({"usual": shipped_walk, "odd": odd})["bodies"]
    assert (usual["undrawn"], other["undrawn"]) == ([], ["novel_r"])
    assert len(other["muscles"]) == len(routes(model)) - 1


def test_a_force_acts_below_the_foot_that_bears_it(shipped_gait):
    model, motion = shipped_gait.model, playback(shipped_gait)
    feet = [Part(side, [Ball(f"calcn_{side}", 0, (0.11, 0, 0))]) for side in "rl"]
    feet_m = np.array(locate(model, feet, motion.positions))[:, :, 0]
    loaded = motion.forces_bw[..., 1] > 0.2
    assert loaded.any(axis=0).all()
    assert np.linalg.norm(feet_m - motion.centres_m, axis=2)[loaded].max() < 0.2


def test_the_colour_scale_darkens_steadily():
    assert (np.diff([ImageColor.getcolor(color, "L") for color in COLORS]) < 0).all()
