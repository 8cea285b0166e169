import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import octcollide as oc

QUARTER_TURN_ABOUT_Z = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]


def test_no_arguments_give_the_identity():
    assert_array_equal(oc.transform(), np.eye(4), strict=True)


def test_a_point_is_scaled_then_rotated_then_moved():
    matrix = oc.transform([10, 20, 30], rotation=QUARTER_TURN_ABOUT_Z, scale=[2, 3, -4])
    assert_array_equal(matrix @ [1, 1, 1, 1], [7, 22, 26, 1])


def test_quaternions_of_any_length_agree_with_scipy():
    quaternions = np.random.default_rng(1).normal(size=(50, 4))
    expected = Rotation.from_quat(quaternions).as_matrix()
    for length in (1, 1e-200, 1e200):
        matrices = oc.transform(quaternion_xyzw=quaternions * length)
        assert_allclose(matrices[:, :3, :3], expected, atol=1e-14)


def test_a_quarter_turn_from_a_quaternion_is_exact():
    matrix = oc.transform(quaternion_xyzw=[0, 0, np.sqrt(0.5), np.sqrt(0.5)])
    assert_array_equal(matrix[:3, :3], QUARTER_TURN_ABOUT_Z)


def test_rotation_objects_are_accepted_singly_and_stacked():
    turns = Rotation.from_rotvec([[0, 0, 1], [2, 0, 0]])
    assert_array_equal(oc.transform(rotation=turns)[:, :3, :3], turns.as_matrix())
    assert_array_equal(oc.transform(rotation=turns[0])[:3, :3], turns[0].as_matrix())


def test_a_rotation_typed_with_few_digits_is_used_as_given():
    typed = [[0.71, -0.71, 0], [0.71, 0.71, 0], [0, 0, 1]]
    assert_array_equal(oc.transform(rotation=typed)[:3, :3], typed)


@pytest.mark.parametrize("count", [0, 1, 3, 4])
@pytest.mark.parametrize("stacked", ["position", "quaternion_xyzw", "scale"])
def test_one_stacked_argument_makes_a_stack(count, stacked):
    single = {"position": [1, 2, 3], "quaternion_xyzw": [1, 2, 3, 4], "scale": [2, 3, 4]}
    rows = np.outer(np.arange(count) + 1, single[stacked]) + 1
    matrices = oc.transform(**{**single, stacked: rows})
    assert matrices.shape == (count, 4, 4)
    for matrix, row in zip(matrices, rows, strict=True):
        assert_array_equal(matrix, oc.transform(**{**single, stacked: row}))


def test_three_scale_factors_are_per_axis_even_with_three_poses():
    matrices = oc.transform(np.zeros((3, 3)), scale=[2, 3, 4])
    assert_array_equal(matrices, [np.diag([2, 3, 4, 1])] * 3)


def test_a_column_of_scale_factors_is_per_pose():
    assert_array_equal(
        oc.transform(scale=[[2], [3]]), [np.diag([2, 2, 2, 1]), np.diag([3, 3, 3, 1])]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"position": [1, 2]}, r"position has shape \(2,\); it must be \(3,\) or \(N, 3\)"),
        ({"position": 1}, r"position has shape \(\)"),
        ({"position": [[1, 2, 3], [1, 2]]}, "position has rows of different lengths"),
        ({"position": [[0, 0, 0], [0, np.nan, 0]]}, r"position\[1\] is \[0.0, nan, 0.0\]"),
        ({"rotation": [0, 0, 90]}, r"rotation has shape \(3,\)"),
        ({"rotation": np.eye(4)}, r"rotation has shape \(4, 4\)"),
        ({"rotation": [np.eye(3), 2 * np.eye(3)]}, r"rotation\[1\] is .* rotation matrix"),
        ({"rotation": [[0, 0, 0.1], [0, 0, 0.2], [0, 0, 0.3]]}, "must be a rotation matrix"),
        ({"quaternion_xyzw": [0, 0, 0, 0]}, "quaternion_xyzw is .* must not be zero"),
        ({"quaternion_xyzw": [0, 0, 0, np.inf]}, "must be finite"),
        ({"rotation": np.eye(3), "quaternion_xyzw": [0, 0, 0, 1]}, "only one"),
        ({"scale": 0}, "scale is 0.0; it must be finite and not zero"),
        ({"scale": [[1], [np.inf]]}, r"scale\[1\] is \[inf\]"),
        ({"scale": [1, 2, 3, 4]}, r"pass scale\[:, None\]"),
        ({"position": np.ones((2, 3)), "scale": [[1]]}, "position has 2, scale has 1"),
    ],
)
def test_bad_values_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        oc.transform(**arguments)


@pytest.mark.parametrize("position", [["1", "2", "3"], [1j, 0, 0], {"x": 1}])
def test_what_is_not_a_real_number_is_a_type_error(position):
    with pytest.raises(TypeError, match=r"position .* real numbers"):
        oc.transform(position)


@pytest.mark.parametrize(
    ("rotation", "hint"),
    [
        ([0, 0, 0, 1], "quaternion_xyzw="),
        ([[0, 0, 0, 1]] * 5, "quaternion_xyzw="),
        ([0, 0, 90], "from_euler"),
        (np.eye(4), ":3, :3"),
    ],
)
def test_a_rotation_in_another_form_gets_a_hint(rotation, hint):
    with pytest.raises(ValueError, match=hint):
        oc.transform(rotation=rotation)


def test_a_matrix_has_no_negative_zeros_and_is_the_callers_own():
    for arguments in [{}, {"scale": -1}, {"rotation": -np.eye(3)}]:
        matrix = oc.transform(**arguments)
        assert not np.signbit(matrix[matrix == 0]).any()
        matrix[:] = 7
    assert_array_equal(oc.transform(), np.eye(4))
