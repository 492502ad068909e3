import numpy as np
from PIL import Image, ImageSequence

from gaitprior.study.figures.animation import WIDTH_PX
from gaitprior.study.steps import plot_animation


def test_the_animation_is_small_and_loops_without_a_seam(tmp_path, shipped_walk, shipped_run):
    paths = [tmp_path / "walk.safetensors", tmp_path / "run.safetensors"]
    shipped_walk.save(paths[0])
    shipped_run.save(paths[1])
    plot_animation.run(gif := tmp_path / "animation.gif", paths)
    assert gif.stat().st_size < 1_200_000
    with Image.open(gif) as image:
        assert (image.width, image.info["loop"]) == (WIDTH_PX, 0)
        frames = np.array([np.asarray(f.convert("RGB")) for f in ImageSequence.Iterator(image)])
    for panel in np.split(frames[:, :390], 2, axis=2):  # above the legend
        *within, at_seam = (panel != np.roll(panel, -1, axis=0)).mean(axis=(1, 2, 3))
        assert 0 < min(within) * 0.9 < at_seam < max(within) * 1.1
        red, _, blue = panel[5].astype(int).transpose(2, 0, 1)
        assert (red - blue > 60).sum() > 1000  # muscles
        assert (blue - red > 60).sum() > 100  # a force
