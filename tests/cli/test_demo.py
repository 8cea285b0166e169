import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from octcollide.cli import demo


def test_the_ball_collides_where_a_true_sphere_would_reach_a_true_ring():
    result = demo.pass_ball_by_ring(poses=201)
    contact_distance = demo.RING_RADIUS + demo.RING_BODY_RADIUS + demo.PASSING_BALL_RADIUS
    gap = np.hypot(result.x, demo.PASSING_BALL_Y) - contact_distance
    beyond_faceting = abs(gap) > 0.005
    assert_array_equal(result.collides[beyond_faceting], gap[beyond_faceting] < 0)


def test_balls_stay_in_the_level_and_rest_on_its_clear_floor():
    x, y, z = demo.drop_balls_on_level(balls=500, frames=150).centers.T
    assert max(abs(x).max(), abs(z).max()) < 10
    assert y.min() > demo.FALLING_BALL_RADIUS - 1e-6
    in_the_clear = np.maximum(abs(x), abs(z)) < 1.5
    assert in_the_clear.any()
    assert_allclose(y[in_the_clear], demo.FALLING_BALL_RADIUS, atol=1e-6)
