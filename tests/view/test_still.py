import numpy as np
import pytest
from peers import require_module

import octcollide as oc
from octcollide.view import still

TOWARD_VIEWER = np.array([4, -8, 5]) / np.sqrt(105)


@pytest.fixture
def picture(tmp_path):
    def take(*items, **options):
        oc.show(*items, **options).save(tmp_path / "view.png")
        return require_module("matplotlib.image").imread(tmp_path / "view.png")[..., :3]

    return take


def where(image, color):
    """Mark the pixels in which one of red, green and blue far outweighs the others."""
    channel = "rgb".index(color)
    return image[..., channel] > np.delete(image, channel, axis=2).max(axis=2) + 0.25


def ball(radius, nearness):
    return oc.Mesh(*oc.shapes.sphere(radius)).at(oc.transform(nearness * TOWARD_VIEWER))


@pytest.mark.parametrize("order", [1, -1])
def test_nearer_shape_hides_the_farther_in_any_order(picture, order):
    image = picture(*[ball(2, 0), ball(1, 5)][::order], colors=["blue", "red"][::order])
    assert where(image, "r").sum() / where(image, "b").sum() == pytest.approx(1 / 3, rel=0.1)
    image = picture(*[ball(2, 0), ball(1, -5)][::order], colors=["blue", "red"][::order])
    assert not where(image, "r").any()


@pytest.mark.parametrize(("nearness", "color"), [(5, "r"), (-5, "b")])
def test_see_through_shapes_blend_by_depth(picture, nearness, color):
    image = picture(ball(1, nearness), ball(1, 0), colors=[("red", 0.8), ("blue", 0.8)])
    assert where(image, color)[300, 450]


@pytest.mark.parametrize("up", "xyz")
def test_up_axis_points_up(picture, cube, up):
    above = cube.at(oc.transform([9 * (axis == up) for axis in "xyz"]))
    image = picture(above, cube, colors=["red", "blue"], up=up)
    (high, left), (low, right) = (np.argwhere(where(image, c)).mean(axis=0) for c in "rb")
    assert high < low - 200
    assert left == pytest.approx(right, abs=3)


def test_picture_is_not_mirrored(picture, cube):
    image = picture(cube.at(oc.transform([9, 0, 0])), cube, colors=["red", "blue"])
    assert np.nonzero(where(image, "r"))[1].min() > np.nonzero(where(image, "b"))[1].max()


def test_lines_are_hidden_behind_a_surface():
    depth = np.full((10, 100), np.inf, np.float32)
    depth[:, 40:60] = 5
    seen, hidden = still._split_by_visibility(np.array([[[0.0, 5, 20], [100, 5, 20]]]), depth)
    np.testing.assert_allclose(seen[..., 0], [[0, 40], [60, 100]], atol=3)
    np.testing.assert_allclose(hidden[..., 0], [[40, 60]], atol=3)


def test_picture_shows_the_chosen_pose(picture, slider):
    colors = [["red", "red", "lime", "red", "blue"]]
    assert where(picture(slider, colors=colors, pose=2), "g").any()
    assert where(picture(slider, colors=colors, pose=-1), "b").any()


@pytest.mark.parametrize(("offset", "scale"), [(5e6, 1), (0, 1e-9), (0, 1e12)])
def test_picture_does_not_depend_on_place_or_size(picture, cube, offset, scale):
    moved = cube.at(oc.transform([offset, 0, 0], scale=scale))
    assert np.abs(picture(moved) - picture(cube)).mean() < 0.002


def test_nothing_gives_a_blank_picture(picture):
    empty = oc.Mesh(np.empty((0, 3)), np.empty((0, 3), int))
    assert picture(oc.Scene(), empty, octree=True)[:, :700].min() == 1


def test_names_are_not_read_as_formulas(picture, cube):
    scene = oc.Scene()
    scene.add(r"$\nonsense{$", cube)
    scene.add("stray \udcff", cube)
    assert picture(oc.check(scene))[-40:, 50:300].min() < 0.5


@pytest.mark.parametrize(("nearness", "is_seen"), [(5, True), (-5, False)])
def test_a_cloud_is_dots_that_a_nearer_shape_hides(picture, nearness, is_seen):
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (30, 3)) + nearness * TOWARD_VIEWER
    image = picture(ball(2, 0), oc.Mesh.from_points(points), colors=["blue", "red"])
    assert where(image, "r").any() == is_seen
    assert where(image, "r").sum() < where(image, "b").sum() / 4


def test_a_single_point_is_drawn(picture):
    assert where(picture(oc.Mesh.from_points([1, 2, 3]), colors=["red"]), "r").any()
