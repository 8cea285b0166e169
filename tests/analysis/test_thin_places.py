"""Clashes that are shallower than the tolerance, because a part is thinner still."""

import numpy as np
import pytest
from oracles import dirt, generators
from oracles.placement import place

import octcollide as oc
from octcollide import shapes

CUBE = shapes.box(0, 10)
PRESS_FIT = shapes.box([2, 2, 9.7], [8, 8, 15])


def kinds(a, b, **options):
    """Give the kinds found under several rigid moves, face orders and swaps."""
    rng = np.random.default_rng(0)
    found = set()
    for order in 1, -1, 1, -1:
        move = generators.rigid(rng, 10)
        pair = [dirt.shuffled((place(v, move), f), rng) for v, f in (a, b)[::order]]
        found.update(oc.check(*(oc.Mesh(*shape) for shape in pair), **options).kind.tolist())
    return found


@pytest.mark.parametrize(
    ("extra", "kind"),
    [
        (shapes.box([25, 5, -1], [25.02, 5.02, 1]), "overlap"),
        (shapes.box([1, 1, 0.01], [1.1, 1.1, 0.1]), "overlap"),
        (shapes.box([25, 5, 0.009], [25.02, 5.02, 1]), "touch"),
    ],
    ids=["a pin through the foil", "a buried grain", "a pin just into the foil"],
)
def test_a_forgiven_press_fit_hides_no_thin_place(extra, kind):
    with_foil = shapes.combine(CUBE, shapes.box([20, 0, 0], [30, 10, 0.01]))
    assert kinds(with_foil, shapes.combine(PRESS_FIT, extra), tolerance=0.5) == {kind}


@pytest.mark.parametrize("thickness", [1e-4, 1e-6, 1e-9])
def test_a_foil_is_a_duplicate_of_its_copy_and_touches_its_neighbour(thickness):
    foil = shapes.box(0, [10, 10, thickness])
    assert kinds(foil, foil) == {"duplicate"}
    assert kinds(foil, shapes.box([0, 0, thickness], [10, 10, 2 * thickness])) == {"touch"}


def test_a_box_with_walls_thinner_than_the_tolerance_is_a_duplicate_of_its_copy():
    vertices, faces = shapes.box(1e-4, 10 - 1e-4)
    hollow = shapes.combine(CUBE, (vertices, faces[:, ::-1]))
    assert kinds(hollow, hollow) == {"duplicate"}
