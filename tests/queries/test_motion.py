"""`sweep`: a step that it calls free is, and a contact is never later than the true one."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles.motion import sampled
from scipy.spatial.transform import Rotation

import octcollide as oc
from octcollide import shapes

CUBE = oc.Mesh(*shapes.box(0, 1))
BAR = oc.Mesh(*shapes.box([0, -0.01, -0.01], [2, 0.01, 0.01]))
BALL = oc.Mesh(*shapes.sphere(0.01))
FOIL = oc.Mesh([[50, -9, -9], [50, 9, -9], [50, 0, 9]])


def along_x(*places):
    return oc.transform([[x, 0, 0] for x in places])


def about_z(*degrees, position=None):
    turns = Rotation.from_rotvec(np.outer(np.radians(degrees), [0, 0, 1]))
    return oc.transform(position, rotation=turns)


@pytest.mark.parametrize(("margin", "time"), [(0, 0.49), (2, 0.47)])
def test_a_cube_does_not_tunnel_through_a_foil(margin, time):
    found = oc.sweep(CUBE.at(along_x(-5, 0, 100, 200)), FOIL, margin=margin)
    assert found.hit.tolist() == [False, True, False]
    assert time - 1e-4 * np.sqrt(3) / 100 <= found.time[1] <= time
    assert_allclose([found.point_a[1, 0], found.point_b[1, 0]], [50 - margin, 50], atol=2e-4)
    assert (found.object_a.tolist(), found.time[0]) == ([-1, 0, -1], np.inf)
    assert np.isnan(found.point_a[0]).all()


def test_a_turning_bar_follows_its_arc():
    bar = BAR.at(about_z(0, 90))
    (time,) = oc.sweep(bar, BALL.at(oc.transform([1.4, 1.4, 0]))).time
    assert time == pytest.approx(0.5 - np.arcsin(0.02 / np.hypot(1.4, 1.4)) / (np.pi / 2), abs=1e-4)
    assert not oc.sweep(bar, BALL.at(oc.transform([1.5, 1.5, 0]))).hit.any()


def test_a_turn_goes_the_shorter_way():
    bar = BAR.at(about_z(10, 350))
    assert oc.sweep(bar, BALL.at(oc.transform([1, 0, 0]))).hit.all()
    assert not oc.sweep(bar, BALL.at(oc.transform([-1, 0, 0]))).hit.any()


@pytest.fixture
def chain():
    """A bar under two hinges, whose tip passes a ball that the chord of its poses misses."""
    scene = oc.Scene()
    scene.add("shoulder", matrix=about_z(0, 90))
    scene.add("elbow", matrix=about_z(-45, 45, position=[2, 0, 0]), parent="shoulder")
    scene.add("bar", BAR, parent="elbow")
    scene.add("ball", BALL, oc.transform([2.8, 2.8, 0]))
    return scene


def test_a_chain_of_hinges_moves_as_dense_sampling_says(chain):
    times = np.linspace(0, 1, 20_001)
    first = times[oc.collides(sampled(chain, times))][0]
    assert first - 1e-4 < oc.sweep(chain).time[0] <= first


def test_a_selection_keeps_the_motion_of_the_ancestors_that_it_omits(chain):
    expected, ball = oc.sweep(chain).time, chain["ball"]
    bar = chain.select("bar")
    for part in (
        chain["bar"],
        bar,
        bar.select(),
        chain.select("elbow").select("bar"),
        pickle.loads(pickle.dumps(bar)),
    ):
        assert_array_equal(oc.sweep(part, ball).time, expected)
    assert_array_equal(oc.sweep(chain.select(exclude=oc.only("elbow"))).time, expected)
    bar["bar"].matrix = bar["bar"].matrix  # Now its poses are all that it has.
    with pytest.raises(ValueError, match="'bar' makes half a turn"):
        oc.sweep(bar, ball)


def test_what_moves_inside_a_solid_hits_at_once():
    found = oc.sweep(CUBE.at(along_x(0, 1)), oc.Mesh(*shapes.box(-9, 9)))
    assert found.time.tolist() == [0]
    assert_array_equal(found.point_a, found.point_b)
    assert (np.abs(found.point_a - 0.5) <= 0.5).all()


def test_parts_that_ride_together_are_free_however_close():
    scene = oc.Scene()
    cart = scene.add("cart", matrix=about_z(0, 170, position=[[0, 0, 0], [9, 9, 9]]))
    scene.add("left", CUBE, parent=cart)
    scene.add("right", CUBE, oc.transform([1 + 1e-9, 0, 0]), parent=cart)
    assert not oc.sweep(scene).hit.any()
    assert not oc.sweep(scene.select("left"), scene.select("right")).hit.any()
    assert oc.sweep(scene, margin=2e-9).time.tolist() == [0]


def test_both_targets_may_move():
    found = oc.sweep(CUBE.at(along_x(0, 10)), CUBE.at(along_x(11, -19)), resolution=1e-9)
    assert_allclose(found.time, [0.25])
    assert (found.object_a.tolist(), found.object_b.tolist()) == ([0], [0])


def test_a_pair_that_stands_still_counts_in_every_step_unless_it_is_ignored():
    scene = oc.Scene()
    scene.add("far", CUBE, along_x(5, 6, 7))
    scene.add("left", CUBE)
    scene.add("right", CUBE, oc.transform([0.5, 0, 0]))
    found = oc.sweep(scene)
    assert (found.time.tolist(), found.object_a.tolist(), found.object_b.tolist()) == (
        [0, 0],
        [1, 1],
        [2, 2],
    )
    assert oc.sweep(scene.select("far", "left"), scene["right"]).object_b.tolist() == [0, 0]
    assert not oc.sweep(scene, ignore=[("left", "right")]).hit.any()


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (oc.transform(scale=1.00001), "changes its scale or shear from pose 1 to 2"),
        (np.eye(4) + 0.01 * np.eye(4, k=2) * [0, 0, 1, 0], "changes its scale or shear"),
        (oc.transform(scale=[1, 1, -1]), "is mirrored at only one of poses 1 and 2"),
        (about_z(180)[0], "makes half a turn from pose 1 to 2"),
    ],
)
def test_a_step_that_is_no_rigid_motion_is_refused_by_name(last, cause):
    scene = oc.Scene()
    scene.add("cube", CUBE, parent=scene.add("lift", matrix=[np.eye(4), np.eye(4), last]))
    for query in oc.sweep, lambda *targets: oc.check(*targets, continuous=True):
        with pytest.raises(ValueError, match=f"'lift' {cause}"):
            query(scene, FOIL)


@pytest.mark.parametrize("resolution", [0, -1, np.nan, np.inf])
def test_the_resolution_is_positive(resolution):
    with pytest.raises(ValueError, match="resolution"):
        oc.sweep(CUBE.at(along_x(0, 1)), FOIL, resolution=resolution)


def test_there_must_be_a_stack_and_a_pair():
    with pytest.raises(ValueError, match="no step to sweep"):
        oc.sweep(CUBE, FOIL)
    with pytest.raises(ValueError, match="self_intersections"):
        oc.sweep(CUBE.at(along_x(0, 1)))
    with pytest.raises(ValueError, match="a has 2 poses but b has 3"):
        oc.sweep(CUBE.at(along_x(0, 1)), CUBE.at(along_x(0, 1, 2)))
    assert oc.sweep(CUBE.at(along_x(0)), FOIL).hit.shape == (0,)


def random_tree(rng):
    """Thin parts under frames that may be stretched or mirrored, and rounded to float32."""
    scene = oc.Scene()
    for i in range(7):
        moves = i == 0 or rng.random() < 0.6
        start = Rotation.from_quat(rng.normal(size=4))
        turns = Rotation.from_rotvec(np.outer([0, 1], rng.uniform(-1.2, 1.2, 3))) * start
        scale = rng.uniform(0.6, 1.5, 3) * rng.choice([-1, 1]) if rng.random() < 0.3 else 1
        places = rng.uniform(-1.5, 1.5, 3) + rng.uniform(-0.5, 0.5, (2, 3))
        stack = oc.transform(places, rotation=turns, scale=scale).astype(rng.choice(["f4", "f8"]))
        half = rng.permutation([0.6, rng.choice([0.3, 0.002]), 0.001])
        parent = str(rng.integers(i)) if i and rng.random() < 0.7 else None
        scene.add(
            str(i), oc.Mesh(*shapes.box(-half, half)), stack if moves else stack[0], parent=parent
        )
    return scene


@given(st.integers(0, 2**32), st.sampled_from([0, 0.05]))
def test_dense_sampling_finds_no_contact_before_the_time_given(seed, margin):
    scene = random_tree(np.random.default_rng(seed))
    found = oc.sweep(scene, margin=margin, resolution=1e-4)
    (time,) = found.time
    if time > 0:
        times = np.linspace(0, min(time, 1), 1500, endpoint=time > 1)
        assert not oc.collides(sampled(scene, times), margin=margin).any()
    if time <= 1:
        then = sampled(scene, found.time)
        pair = (then.select(oc.only(then.names[i[0]])) for i in (found.object_a, found.object_b))
        gap = oc.distance(*pair).distance
        # The oracle leaves out what float32 rounded off the last pose.
        assert gap <= margin + 1e-4 + 1e-5
        assert_allclose(np.linalg.norm(found.point_a - found.point_b), gap, atol=1e-5)
