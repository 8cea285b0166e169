"""Our decoder against the meshoptimizer library's encoder."""

import contextlib

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from oracles.scene_files import FACES, TRIANGLES, VERTICES, Gltf, triangles

import octcollide as oc
from octcollide.io.formats.gltf import meshopt

peer = pytest.importorskip("meshoptimizer")


def decode(data, count, stride, mode, dtype, **fields):
    view = {"count": count, "byteStride": stride, "mode": mode, **fields}
    return np.frombuffer(meshopt.decode(data, view), dtype)


def packed(rows, version=0):
    peer.encode_vertex_version(version)
    return peer.encode_vertex_buffer(rows, len(rows), rows[0].nbytes)


@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize("count", [1, 16, 17, 700])
@pytest.mark.parametrize("dtype", ["u1", "<i2", "<f4"])
@pytest.mark.parametrize("width", [4, 20])
def test_vertices_come_back_bit_for_bit(version, count, dtype, width):
    steps = np.random.default_rng(0).normal(size=(count, width)) * np.resize([0, 0.3, 3, 90], width)
    rows = (steps.cumsum(axis=0) % (250 if dtype == "u1" else 30000)).astype(dtype)
    found = decode(packed(rows, version), count, rows[0].nbytes, "ATTRIBUTES", dtype)
    assert found.tobytes() == rows.tobytes()


@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize("order", ["as made", "shuffled", "by first use"])
def test_triangles_are_those_that_the_library_decodes(version, order):
    faces = trimesh.creation.icosphere(3).faces.astype("u4")
    if order == "shuffled":
        faces = np.random.default_rng(0).permutation(faces)
    if order == "by first use":
        first_uses = np.unique(faces, return_index=True)[1]
        faces = np.tile(first_uses.argsort().argsort()[faces], (2, 1)).astype("u4")
    peer.encode_index_version(version)
    data = peer.encode_index_buffer(faces.ravel(), faces.size, int(faces.max()) + 1)
    expected = peer.decode_index_buffer(faces.size, 4, data)
    assert_array_equal(decode(data, faces.size, 2, "TRIANGLES", "<u2"), expected)


@pytest.mark.parametrize("turn", range(8))
def test_a_channel_may_be_turned_exclusive_ors(turn):
    # The encoder picks this kind only at a level that its binding does not offer.
    steps = np.array([0x80000001, 0x12345678, 0xFF], "<u4")
    control, columns = b"\xff", steps.view("u1").reshape(3, 4).T.tobytes()
    tail = (7).to_bytes(4, "little") + bytes([turn << 4 | 2])
    data = b"\xa1" + control + columns + tail.rjust(24, b"\0")
    expected = peer.decode_vertex_buffer(3, 4, data)
    assert decode(data, 3, 4, "ATTRIBUTES", "<u4").tobytes() == expected.tobytes()


def test_an_index_sequence_comes_back():
    indices = np.random.default_rng(0).integers(0, 100_000, 500).astype("u4")
    data = peer.encode_index_sequence(indices, 500, 100_000)
    assert_array_equal(decode(data, 500, 4, "INDICES", "<u4"), indices)


def test_filters_give_what_the_library_gives():
    random = np.random.default_rng(0)
    words = (random.integers(-20, 20, (50, 3)) << 24 | random.integers(0, 2**24, (50, 3))).astype(
        "i4"
    )
    found = decode(packed(words), 50, 12, "ATTRIBUTES", "<f4", filter="EXPONENTIAL")
    assert_array_equal(found, peer.decode_filter_exp(words, 50, 12).view("f4").ravel())

    turns = random.integers(-1200, 1200, (50, 4)).astype("i2")
    turns[:, 3] = 2044 + np.arange(50) % 4
    found = decode(packed(turns), 50, 8, "ATTRIBUTES", "<i2", filter="QUATERNION")
    assert_allclose(found, peer.decode_filter_quat(turns, 50, 8).ravel(), atol=1)


@pytest.mark.parametrize("maker", ["EXT", "KHR"])
def test_a_compressed_file_loads_and_damage_gives_only_load_errors(maker):
    gltf = Gltf()
    streams = [
        (packed(VERTICES, int(maker == "KHR")), 4, 12, "ATTRIBUTES"),
        (peer.encode_index_buffer(FACES.astype("u4").ravel(), 12, 4), 12, 2, "TRIANGLES"),
    ]
    views, start = gltf.json["bufferViews"], len(gltf.binary)
    for view, (data, count, stride, mode) in zip(views[:2], streams, strict=True):
        fields = views[gltf.view(data, count=count, byteStride=stride, mode=mode)]
        view |= {"buffer": 1, "extensions": {f"{maker}_meshopt_compression": fields}}
    # The codec may start a triangle from any corner.
    assert_array_equal(triangles(gltf.load()).sum(axis=1), TRIANGLES.sum(axis=1))

    random, clean = np.random.default_rng(0), gltf.binary
    for place in range(start, len(clean)):
        gltf.binary = clean[:place] + random.bytes(1) + clean[place + 1 :]
        with contextlib.suppress(oc.LoadError):
            assert len(triangles(gltf.load())) == 4
