"""Text PLY from older versions of VCGLIB, whose faces hold other colours than are declared."""

import pytest
from numpy.testing import assert_array_equal
from oracles.scene_files import FACES, TRIANGLES, VERTICES, load, triangles, words

import octcollide as oc

RGBA = ["uchar red", "uchar green", "uchar blue", "uchar alpha"]
WEDGES = "9" + " 0.5" * 9


def ply(properties, values):
    header = [
        "ply",
        "format ascii 1.0",
        "element vertex 4",
        *(f"property float {a}" for a in "xyz"),
    ]
    header += ["element face 4", "property list uchar int vertex_indices"]
    header += [*(f"property {each}" for each in properties), "end_header"]
    return "\n".join([*header, *map(words, VERTICES), *(f"3 {words(f)} {values} " for f in FACES)])


@pytest.mark.parametrize(
    ("properties", "values"),
    [
        (RGBA, WEDGES),
        (RGBA, "9 9 9 9"),
        ([*RGBA, "list uchar float color"], WEDGES),
        ([*RGBA, "list uchar float color"], f"1 2 3 4 {WEDGES}"),
        (
            ["int flags", "list uchar float texcoord", *RGBA, "float quality"],
            f"0 6 0 0 1 0 0 1 {WEDGES} 0.25",
        ),
    ],
    ids=range(5),
)
def test_a_colour_for_each_corner_may_stand_for_that_of_the_face(properties, values):
    assert_array_equal(triangles(load(ply(properties, values), "ply")), TRIANGLES)


@pytest.mark.parametrize(
    ("properties", "values"),
    [(RGBA, WEDGES[:-4]), (RGBA, f"{WEDGES} 1"), (RGBA, "2 1 1"), ([], WEDGES)],
    ids=range(4),
)
def test_other_values_than_are_declared_are_still_refused(properties, values):
    with pytest.raises(oc.LoadError, match="declares other values"):
        load(ply(properties, values), "ply")
