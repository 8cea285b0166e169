"""VTK's faces are refused by name, and plain triples never are."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import octcollide as oc
from octcollide import shapes

VERTICES, FACES = shapes.box(0, 1)
COUNTED = np.insert(FACES, 0, 3, axis=1)
QUADS = [[4, 0, 1, 3, 2], [4, 4, 6, 7, 5], [4, 0, 4, 5, 1]]


@pytest.mark.parametrize(
    "faces",
    [
        COUNTED,
        COUNTED.ravel(),
        COUNTED.ravel().tolist(),
        COUNTED[:3].ravel().astype(np.uint8),
        COUNTED[:5].ravel(),
        QUADS,
        np.ravel(QUADS),
        [4, 0, 1, 3, 2, 3, 4, 6, 7],
    ],
)
def test_counted_faces_are_refused_by_name(faces):
    with pytest.raises(ValueError, match="VTK's layout"):
        oc.Mesh(VERTICES, faces)


@pytest.mark.parametrize("faces", [[3, 0, 1, 2, 3, 1, 0, 2, 3, 0, 2, 1], [5, 0, 1, 2, 3, 4]])
def test_triples_that_could_be_counted_faces_are_read(faces):
    assert_array_equal(oc.Mesh(VERTICES, faces).faces.ravel(), faces)


def test_a_closed_mesh_is_read_in_any_order_and_its_counted_form_in_none():
    random = np.random.default_rng(0)
    for _ in range(300):
        faces = random.permutation(random.permutation(8)[FACES])
        assert_array_equal(oc.Mesh(VERTICES, faces.ravel()).faces, faces)
        with pytest.raises(ValueError, match="VTK's layout"):
            oc.Mesh(VERTICES, np.insert(faces, 0, 3, axis=1).ravel())
