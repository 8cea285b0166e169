"""Files that were cut short, replaced or corrupted."""

import contextlib
import random
import re
import tracemalloc

import numpy as np
import pytest
from mesh_files import FACES, VERTICES, WRITERS, binary_ply, binary_stl, load, obj, off, ply, stl

import octcollide as oc

each_writer = pytest.mark.parametrize(("file_type", "write"), WRITERS)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.mark.parametrize("file_type", ["stl", "obj", "ply", "off", "glb", "gltf", "3mf", "dae"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 684\n", "git lfs pull"),
        ("/annex/objects/SHA256E-s684--00.stl\n", "git annex get"),
        ("\ufeff\n\n<!DOCTYPE html>\n<html lang='en'>", "web page"),
        ("<HTML><body>Sign in</body></HTML>".encode("utf-16"), "web page"),
        ('<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "error page"),
        ('{"message": "Not Found"}', "error page"),
        ("404: Not Found", "error page"),
        (b"", "empty"),
        (bytes(684), "only zero bytes"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_what_was_saved_in_place_of_a_file_is_called_what_it_is(file_type, content, cause):
    with pytest.raises(oc.LoadError, match=cause):
        load(content, file_type)


@pytest.mark.parametrize(("file_type", "write"), [pair for pair in WRITERS if pair[1] is not obj])
def test_a_file_cut_anywhere_is_refused(file_type, write):
    whole = write(faces=FACES[:2])
    for length in range(len(whole.rstrip() if isinstance(whole, str) else whole)):
        with pytest.raises(oc.LoadError):
            load(whole[:length], file_type)


@pytest.mark.parametrize("end", ["f", "f 1 2", "f 1/1 2/1 3", "v 1 2", "v 1 2 3", "v 1 2 3\nvn 0"])
def test_an_obj_file_cut_within_a_line_is_refused(end):
    with pytest.raises(oc.LoadError, match="cut short"):
        load(obj() + end, "obj")


@each_writer
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_coordinate_must_be_finite(file_type, write, value):
    with pytest.raises(oc.LoadError, match=rf"vertices\[\d\].*{value}"):
        load(write([*VERTICES[:4], (0, value, 0)]), file_type)


@pytest.mark.parametrize(
    ("file_type", "write"), [("obj", obj), ("off", off), ("ply", ply), ("ply", binary_ply)]
)
@pytest.mark.parametrize("corner", [-1, 5])
def test_a_face_must_use_vertices_that_exist(file_type, write, corner):
    with pytest.raises(oc.LoadError, match=r"5 vertices|from 1"):
        load(write(faces=[*FACES, (0, 1, corner)]), file_type)


@pytest.mark.parametrize(
    ("file_type", "content"),
    [
        ("stl", binary_stl(count=4_000_000_000)),
        ("off", off().replace("5 6 0", "4000000000 6 0")),
        ("off", off().replace("5 6 0", "5 4000000000 0")),
        ("ply", ply().replace("vertex 5", "vertex 4000000000")),
        ("ply", ply().replace("face 6", "face 4000000000")),
        ("ply", binary_ply().replace(b"vertex 5", b"vertex 4000000000")),
        ("ply", binary_ply().replace(b"face 6", b"face 4000000000")),
        ("ply", binary_ply(faces=[(127,) * 3]).replace(b"uchar", b"uint")[:-13] + b"\xff" * 16),
    ],
    ids=lambda value: value if len(value) == 3 else "",
)
def test_a_claim_of_more_than_the_file_holds_is_refused_in_little_memory(file_type, content):
    load(obj(), "obj")  # Imports are not to be counted.
    tracemalloc.start()
    try:
        with pytest.raises(oc.LoadError, match="header promises"):
            load(content, file_type)
        assert tracemalloc.get_traced_memory()[1] < 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("file_type", "content"),
    [
        ("off", off().replace("5 6 0", "5 5 0")),
        ("ply", ply().replace("face 6", "face 5")),
        ("ply", binary_ply().replace(b"face 6", b"face 5")),
    ],
    ids=["off", "ply", "binary ply"],
)
def test_faces_beyond_the_count_are_not_passed_over(file_type, content):
    with pytest.raises(oc.LoadError, match="header"):
        load(content, file_type)


def mutated(data, rng):
    words = [b"-1", b"0", b"4294967295", b"9" * 30, b"1e999", b"nan", b"\\\n", b"#", b"/", b"\xff"]
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 1, 4, 30])
        if rng.random() < 0.4 and (found := list(re.finditer(rb"\S+", data))):
            start, end = rng.choice(found).span()
        copy = data[rng.randrange(len(data) + 1) :][: rng.randint(1, 40)]
        new = rng.choice([b"", rng.randbytes(end - start), rng.choice(words), copy])
        data = data[:start] + new + data[end:]
    return data


POLYGONS = [*FACES[:2], (3, 2, 1, 0), (0, 1, 4, 2, 3)]
SEEDS = {
    "text.stl": stl(faces=POLYGONS, name="a") + stl(faces=FACES[:1], name="b"),
    "binary.stl": binary_stl(),
    "parts.obj": obj(faces=POLYGONS, name="a") + "o b\nvt 0 0\nf -1/1 -2/1 -3/1\n",
    "polygons.off": off(faces=POLYGONS),
    "text.ply": ply(faces=POLYGONS),
    "triangles.ply": binary_ply(order=">"),
    "polygons.ply": binary_ply(faces=POLYGONS),
    "strips.ply": binary_ply(faces=[(0, 1, 2, 3, -1, 4, 1, 0)]).replace(b"face", b"tristrips"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SEEDS)
def test_a_mutated_file_gives_a_mesh_or_a_load_error(name):
    rng, loaded, tries = random.Random(name), 0, 300
    for _ in range(tries):
        with contextlib.suppress(oc.LoadError):
            mesh = load(mutated(as_bytes(SEEDS[name]), rng), name[-3:]).merged()
            assert np.isfinite(mesh.bounds).all()
            loaded += 1
    assert 0 < loaded < tries
