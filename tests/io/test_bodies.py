"""`split_bodies` for formats that state no bodies. It must find those that were joined."""

import itertools

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_array_equal
from oracles.scene_files import FACES, VERTICES, Gltf, load, triangles

import octcollide as oc
from octcollide.io import limits

TURN = oc.transform([3, -2, 5], quaternion_xyzw=[1, 2, 3, 4])


def box(low, high):
    vertices, faces = oc.shapes.box(low, high)
    return vertices[faces]


def cube(*corner):
    return box(corner, np.add(corner, 1))


def inverted(soup):
    return soup[:, ::-1]


def mirrored(soup):
    """Reflect in x = 1, so that the triangles there have twins."""
    return inverted(soup * [-1, 1, 1] + [2, 0, 0])


def hollow(low, high, wall=1):
    return np.concatenate([box(low, high), inverted(box(low + wall, high - wall))])


def split(soup):
    records = np.zeros(len(soup), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "<u2")])
    records["corners"] = soup
    data = bytes(80) + len(soup).to_bytes(4, "little") + records.tobytes()
    return load(data, "stl", split_bodies=True)


def as_sets(soups):
    return sorted(sorted(soup.astype(np.float32).reshape(-1, 9).tolist()) for soup in soups)


def bodies_of(scene):
    return as_sets(scene[name].mesh.vertices[scene[name].mesh.faces] for name in scene.names)


def doubts(scene):
    return [line for line in oc.check(scene).warnings if line.startswith("May be several bodies")]


UNIT = cube(0, 0, 0)
ASSEMBLIES = {
    "apart": [UNIT, cube(3, 0, 0)],
    "at a vertex": [UNIT, cube(1, 1, 1)],
    "along an edge": [UNIT, cube(1, 1, 0)],
    "at a face": [UNIT, cube(1, 0, 0)],
    "at twin triangles": [UNIT, mirrored(UNIT)],
    "at part of a face": [UNIT, box([1, 0, 0], [2, 1, 0.5])],
    "a block of 27": [cube(*corner) for corner in itertools.product(range(3), repeat=3)],
    "crossing": [UNIT, cube(0.5, 0.5, 0.5)],
    "overlapping from one edge": [UNIT, box(0, [2, 0.5, 1])],
    "duplicates": [UNIT, UNIT, UNIT],
    "one within another": [box(-1, 2), UNIT],
    "one inside out, crossing": [box(-3, 0.5), inverted(UNIT)],
    "one inside out, beside": [box([1, -1, -1], 4), inverted(UNIT)],
    "hollow": [hollow(0, 9), cube(20, 0, 0)],
    "hollow in a cavity": [hollow(0, 9), hollow(2, 7), cube(4, 4, 4)],
    "inside out in a cavity": [hollow(0, 9), inverted(cube(4, 4, 4))],
    "hollow in a solid": [box(-5, 20), hollow(0, 9)],
    "a filled cavity": [hollow(0, 9), box(1, 8)],
    "with holes": [UNIT[1:], cube(3, 0, 0)[1:]],
    "a sheet on an edge": [UNIT, np.array([[[1.0, 1, 0], [1, 1, 1], [2, 2, 0]]])],
}


@pytest.mark.parametrize("name", ASSEMBLIES)
@pytest.mark.parametrize("is_turned", [False, True])
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_an_stl_falls_into_the_bodies_that_it_was_made_of(name, is_turned, is_shuffled):
    parts = [p @ TURN[:3, :3].T + TURN[:3, 3] if is_turned else p for p in ASSEMBLIES[name]]
    soup = np.concatenate(parts)
    for seed in range(5 if is_shuffled else 1):
        scene = split(np.random.default_rng(seed).permutation(soup) if is_shuffled else soup)
        assert scene.names == [f"mesh[{index}]" for index in range(len(parts))]
        assert bodies_of(scene) == as_sets(parts)
        assert not doubts(scene)


def test_the_order_of_faces_tells_bodies_apart_that_share_sides_and_overlap():
    parts = [box(0, [length, 1, 1]) for length in (2, 1, 3)] + [box([1, 0, 0], [3, 1, 1])]
    assert bodies_of(split(np.concatenate(parts))) == as_sets(parts)


@pytest.mark.parametrize("seed", range(40))
def test_bodies_are_never_merged_in_silence(seed):
    rng = np.random.default_rng(seed)
    parts = [box(low, low + rng.integers(1, 3, 3)) for low in rng.integers(0, 3, (8, 3))]
    assert bodies_of(split(np.concatenate(parts))) == as_sets(parts)
    scene = split(rng.permutation(np.concatenate(parts)))
    assert all(scene[name].mesh.closed for name in scene.names)
    assert len(scene.names) == len(parts) or doubts(scene)


def t_junction():
    a, b, c = UNIT[0]
    return np.concatenate([[[a, (a + b) / 2, c], [(a + b) / 2, b, c]], UNIT[1:]])


def cracked():
    """One side is cut into four about a point on each of its edges, so it shares none."""
    a, b, c = UNIT[0]
    ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
    return np.concatenate([[[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]], UNIT[1:]])


@pytest.mark.parametrize(
    ("soup", "is_doubtful"),
    [
        (t_junction(), False),
        (np.concatenate([inverted(UNIT[:2]), UNIT[2:]]), False),
        (np.concatenate([UNIT, UNIT[:1, [0, 0, 1]]]), False),
        (UNIT + np.random.default_rng(0).uniform(0, 1e-8, UNIT.shape), False),
        (cracked(), True),
        (np.concatenate([UNIT, UNIT[:1]]), True),
        (np.concatenate([UNIT, inverted(UNIT[:3])]), True),
        (np.concatenate([UNIT, inverted(UNIT)]), True),
        (np.stack([UNIT, inverted(UNIT)], 1).reshape(-1, 3, 3), True),
        (np.concatenate([UNIT, mirrored(UNIT)[(UNIT[..., 0] < 1).any(axis=1)]]), True),
        (inverted(hollow(0, 3)), True),
    ],
    ids=[
        *("T-junction", "flipped faces", "collapsed face", "rounded", "crack", "repeat", "twins"),
        *("two-sided", "two-sided in turns", "one wall between two", "hollow and inside out"),
    ],
)
def test_a_dirty_body_keeps_its_inside_and_is_named_if_it_may_be_several(soup, is_doubtful):
    scene = split(np.concatenate([soup, cube(5, 5, 5)]))
    assert bodies_of(scene) == as_sets([soup, cube(5, 5, 5)])
    assert scene["mesh[0]"].mesh.solid
    assert [line.rpartition(": ")[2] for line in doubts(scene)] == ["mesh[0]."] * is_doubtful


def test_an_inside_out_body_that_barely_breaks_through_is_no_silent_cavity():
    vertices, faces = oc.shapes.sphere(1, 3)
    scene = split(
        np.concatenate([box(-2, [0.9999 * vertices[:, 0].max(), 2, 2]), inverted(vertices[faces])])
    )
    assert len(scene.names) == 2 or doubts(scene)


def test_split_bodies_clash_and_a_part_in_a_cavity_does_not():
    report = oc.check(split(np.concatenate([hollow(0, 9), cube(4, 4, 4), cube(8.5, 4, 4)])))
    assert [(clash.a, clash.b) for clash in report.clashes] == [("mesh[0]", "mesh[2]")]


def test_one_body_stays_as_it_is():
    scene = split(hollow(0, 3))
    assert list(scene) == ["mesh"]
    assert_array_equal(triangles(scene), hollow(0, 3))


def pairs_of_tetrahedra():
    gltf = Gltf()
    gltf.primitive["attributes"]["POSITION"] = gltf.accessor(np.vstack([VERTICES, VERTICES + 4]))
    gltf.primitive["indices"] = gltf.accessor(np.vstack([FACES, FACES + 4]).ravel())
    gltf.node["children"] = [1]
    gltf.json["nodes"].append({"name": "copy", "mesh": 0, "translation": [0, 0, 16]})
    return gltf


def test_instances_share_their_bodies_and_keep_their_place():
    scene = pairs_of_tetrahedra().load(split_bodies=True)
    assert scene.names == ["part[0]", "part[1]", "copy[0]", "copy[1]"]
    assert (scene["copy[1]"].parent.name, scene["copy"].parent.name) == ("copy", "part")
    assert scene["part[1]"].mesh is scene["copy[1]"].mesh
    assert_array_equal(scene["part[1]"].mesh.vertices, VERTICES + 4)
    assert_array_equal(triangles(scene), triangles(pairs_of_tetrahedra().load()))


def test_bodies_count_toward_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_OBJECTS", 5)
    with pytest.raises(oc.LoadError, match="limit of 5"):
        pairs_of_tetrahedra().load(split_bodies=True)


def test_objects_in_memory_are_split_too():
    joined = trimesh.Trimesh(*oc.shapes.combine(oc.shapes.box(0, 1), oc.shapes.box(2, 3)))
    for source in (joined, trimesh.Scene(joined), oc.Mesh(joined)):
        assert len(oc.load_scene(source, split_bodies=True).names) == 2


def test_a_bad_coordinate_names_its_part():
    with pytest.raises(oc.LoadError, match=r"in 'mesh', .*finite"):
        split(np.where(UNIT == 1, np.nan, UNIT))
