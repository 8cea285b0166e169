"""Files whose end was never written, as after an interrupted download."""

import io

import pytest

import octcollide as oc


def exported(file_type):
    return oc.Mesh(*oc.shapes.torus()).to_trimesh().export(file_type=file_type)


def with_zeros_from(data, fraction):
    kept = int(len(data) * fraction)
    return io.BytesIO(data[:kept] + bytes(len(data) - kept))


@pytest.mark.parametrize("file_type", ["stl", "ply", "glb"])
@pytest.mark.parametrize("fraction", [0.1, 0.5, 0.7, 0.98])
def test_a_binary_file_that_ends_in_zeros_is_refused(file_type, fraction):
    with pytest.raises(oc.LoadError):
        oc.load_mesh(with_zeros_from(exported(file_type), fraction), file_type=file_type)


def test_strips_that_end_in_zeros_are_refused(data):
    damaged = with_zeros_from((data / "meshes/igea.ply").read_bytes(), 0.7)
    with pytest.raises(oc.LoadError, match="ends in zeros"):
        oc.load_mesh(damaged, file_type="ply")


@pytest.mark.parametrize("file_type", ["stl", "ply"])
def test_zeros_after_the_geometry_are_only_padding(file_type):
    padded = io.BytesIO(exported(file_type) + bytes(512))
    assert len(oc.load_mesh(padded, file_type=file_type).faces) == len(oc.shapes.torus()[1])
