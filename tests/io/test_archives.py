import bz2
import gzip
import io
import lzma
import struct
import tarfile
import tracemalloc

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles.scene_files import TRIANGLES, Gltf, dae, load, triangles, zipped

import octcollide as oc
from octcollide.io import limits


def tarred(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


PACKERS = {
    "zip": zipped,
    "tar": tarred,
    "tgz": lambda files: gzip.compress(tarred(files)),
    "tar.gz": lambda files: gzip.compress(tarred(files)),
    "tar.bz2": lambda files: bz2.compress(tarred(files)),
    "tar.xz": lambda files: lzma.compress(tarred(files), preset=0),
}
SAIL = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.mark.parametrize("kind", PACKERS)
class TestEveryKind:
    def test_it_is_the_list_of_its_model_files(self, kind, tmp_path):
        gltf = Gltf()
        files = {
            "a/sail.OBJ": SAIL,
            "__MACOSX/a/._sail.OBJ": b"\0\5\26\7",
            "README.txt": b"Hello",
            "a/part.gltf": gltf.text("../b/part.bin").encode(),
            "b/part.bin": gltf.binary,
            "more.zip": zipped({"sail.obj.gz": gzip.compress(SAIL)}),
        }
        (tmp_path / f"all.{kind}").write_bytes(PACKERS[kind](files))
        scene = oc.load_scene(tmp_path / f"all.{kind}")
        assert scene.names == ["sail", "part", "sail#2"]
        assert_array_equal(triangles(scene)[1:5], TRIANGLES)

    def test_one_bad_member_fails_it_by_name(self, kind):
        with pytest.raises(oc.LoadError, match=r"'bad\.dae' in "):
            load(PACKERS[kind]({"sail.obj": SAIL, "bad.dae": dae().encode()[:-30]}), kind)

    def test_it_is_refused_when_cut_short(self, kind):
        data = PACKERS[kind]({"a.obj": SAIL, "b.obj": SAIL})
        with pytest.raises(oc.LoadError, match="cut short"):
            load(data[: min(len(data) - 20, 1024)], kind)

    def test_it_needs_a_model(self, kind):
        with pytest.raises(oc.LoadError, match="holds no file of the types"):
            load(PACKERS[kind]({"notes.txt": b"Hello"}), kind)

    def test_its_files_are_counted(self, kind, monkeypatch):
        monkeypatch.setattr(limits, "MAX_MEMBERS", 2)
        with pytest.raises(oc.LoadError, match="more files than the limit of 2"):
            load(PACKERS[kind]({f"{name}.obj": SAIL for name in "abc"}), kind)


def test_a_model_of_another_type_is_passed_over_only_as_a_twin():
    assert load(zipped({"sail.obj": SAIL, "source/Sail.FBX": b"?"}), "zip").names == ["sail"]
    with pytest.raises(oc.LoadError, match=r"mast\.fbx"):
        load(zipped({"sail.obj": SAIL, "mast.fbx": b"?"}), "zip")


def test_members_in_different_units_need_one_to_be_chosen():
    data = zipped({"a.dae": dae(metres="0.001"), "b.dae": dae(metres="0.01")})
    with pytest.raises(oc.LoadError, match=r"'a.dae' .* is in mm and 'b.dae' .* is in cm"):
        load(data, "zip")
    assert_allclose(triangles(load(data, "zip", units="mm")), [*TRIANGLES, *(10 * TRIANGLES)])


@pytest.mark.parametrize("kind", ["zip", "3mf", "3dxml"])
def test_a_stated_size_past_the_limit_is_refused(kind):
    data = bytearray(zipped({"sail.obj": SAIL}))
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, 2**31 + 1)
    with pytest.raises(oc.LoadError, match="limit of 2,147,483,648 bytes"):
        load(bytes(data), kind)


def test_a_stream_past_the_limit_is_refused_without_being_kept(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 30 * 2**20)
    data = gzip.compress(bytes(2**20)) * 40
    tracemalloc.start()
    try:
        with pytest.raises(oc.LoadError, match="limit"):
            load(data, "stl.gz")
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


def test_nesting_is_limited():
    data = zipped({"sail.obj": SAIL})
    for _ in range(3):
        data = zipped({"inner.zip": data})
    assert load(data, "zip").names == ["sail"]
    with pytest.raises(oc.LoadError, match="nested"):
        load(zipped({"inner.zip": data}), "zip")
