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


@pytest.mark.parametrize("twin", ["Sail.FBX", "source/sail.blend", "sail.vtk.gz"])
def test_another_form_of_a_model_is_passed_over_with_a_warning(twin):
    with pytest.warns(oc.LoadWarning, match=twin):
        scene = load(zipped({"inner.zip": zipped({"sail.obj": SAIL, twin: b"?"})}), "zip")
    assert scene.names == ["sail"]
    assert any(twin in line for line in oc.check(scene).warnings)


@pytest.mark.parametrize("kind", ["zip", "tar"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, b"?") for name in ["mast.fbx", "mast.vtk.gz", "mast.new", "mast", "mast.bin"]),
        *((name, b"?") for name in ["more.7z", "boat.urdf", "jib/sail.wrl", "._mast.fbx"]),
        ("mast.txt", b"solid mast\r\n  facet normal 0 0 1\r\n"),
        ("mast.txt", b"# A mast\n" + SAIL),
        ("mast.xml", dae().encode("utf-16")),
        ("mast.json", b'{"geometries": []}'),
        ("README", b"ISO-10303-21;"),
    ],
)
def test_what_may_be_a_model_is_never_passed_over(kind, name, content):
    with pytest.raises(oc.LoadError, match=f"'{name}', which may be a model"):
        load(PACKERS[kind]({"sail.obj": SAIL, name: content}), kind)


def test_notes_pictures_and_materials_are_passed_over_in_silence(recwarn):
    names = ["LICENSE", ".DS_Store", "a.PNG", "sail.mtl", "b.pdf", "c.json", "d.txt.gz", "e.gcode"]
    files = {"sail.obj": SAIL, "._mast.fbx": b"\0\5\26\7", **dict.fromkeys(names, b"Hello")}
    assert load(zipped(files), "zip").names == ["sail"]
    assert not recwarn


def test_a_model_named_like_an_attribute_file_is_read():
    assert load(zipped({"._sail.obj": SAIL}), "zip").names == ["._sail"]


def test_a_buffer_of_any_name_is_accounted_for_by_its_gltf():
    gltf = Gltf()
    files = {"Part.Data": gltf.binary, "part.gltf": gltf.text("part.data"), "walk.bin": b"?"}
    assert load(zipped(files), "zip").names == ["part"]
    with pytest.raises(oc.LoadError, match=r"mast\.data"):
        load(zipped(files | {"mast.data": b"?"}), "zip")


def test_different_files_of_one_name_are_refused():
    with pytest.raises(oc.LoadError, match=r"all called 'sail\.obj'"):
        load(zipped({"sail.obj": SAIL, "./sail.obj": SAIL.replace(b"v 1", b"v 2")}), "zip")


def test_a_link_to_what_may_be_a_model_is_refused():
    stream = io.BytesIO(tarred({"sail.obj": SAIL}))
    with tarfile.open(fileobj=stream, mode="a") as archive:
        link = tarfile.TarInfo("mast.vtk")
        link.type, link.linkname = tarfile.SYMTYPE, "elsewhere.vtk"
        archive.addfile(link)
    with pytest.raises(oc.LoadError, match=r"mast\.vtk"):
        load(stream.getvalue(), "tar")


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
