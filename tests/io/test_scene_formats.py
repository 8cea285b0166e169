"""What holds for glTF, DAE, 3MF and 3DXML alike."""

import contextlib
import itertools
import random
import re

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from oracles import scene_files as files
from oracles.scene_files import TRIANGLES, Gltf, load, triangles

import octcollide as oc

# Each format's texts, with an object called "part", and how to make a file of them.
FORMATS = {
    "gltf": ([Gltf().text()], bytes),
    "dae": ([files.dae()], bytes),
    "3mf": ([files.model_3mf()], files.package_3mf),
    "3dxml": ([files.structure_3dxml(), files.rep_3dxml()], files.package_3dxml),
}
SLIPS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace(" ", "\t ").encode(),
    "indented": lambda text: ("\n" + text).replace("\n", "\n  ").encode(),
    "padded": lambda text: text.encode() + b"\n\x1a\0\0",
    "comments": lambda text: re.sub(r"(<p>|<Positions>|<mesh>)", r"\1<!-- 9 -->", text).encode(),
}


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize("kind", FORMATS)
def test_text_is_read_however_it_was_saved(kind, slip):
    texts, pack = FORMATS[kind]
    scene = load(pack(*(SLIPS[slip](text.replace('"part"', '"Tür"')) for text in texts)), kind)
    assert scene.names[0].partition("#")[0] == "Tür"
    assert_array_equal(triangles(scene), TRIANGLES)


def test_a_declared_encoding_is_used():
    text = files.dae().replace("utf-8", "Shift_JIS").replace("part", "部品")
    assert load(text.encode("shift_jis"), "dae").names == ["部品"]


@pytest.mark.parametrize("declared", ["ISO-8859-1", "Shift_JIS", "UTF-16"])
def test_valid_utf_8_overrides_the_declaration(declared):
    text = files.dae().replace("utf-8", declared).replace("part", "Tür")
    assert load(text.encode(), "dae").names == ["Tür"]


@pytest.mark.parametrize("kind", ["dae", "3mf"])
def test_decimal_commas_are_read(kind):
    (text,), pack = FORMATS[kind]
    assert_array_equal(triangles(load(pack(text.replace("3.0", "3,0").encode()), kind)), TRIANGLES)


def sample(kind):
    if kind in ("glb", "zip"):
        return Gltf().glb() if kind == "glb" else files.zipped({"part.dae": files.dae()})
    texts, pack = FORMATS[kind]
    return pack(*(text.encode() for text in texts))


@pytest.mark.parametrize("kind", [*FORMATS, "glb", "zip"])
def test_a_file_that_is_cut_short_or_a_pointer_is_refused_as_that(kind):
    data = sample(kind)
    for length in range(10, len(data), 37):
        with pytest.raises(oc.LoadError, match="cut short"):
            load(data[:length], kind)
    with pytest.raises(oc.LoadError, match="git lfs pull"):
        load("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", kind)


def mutated(data, chance):
    if chance.random() < 0.5 and (numbers := list(re.finditer(rb"\d+", data))):
        start, end = chance.choice(numbers).span()
        new = chance.choice([b"", b"0", b"1", b"2", b"-1", b"1e999", b"null", b"[]", b"9" * 12])
    else:
        start = chance.randrange(len(data))
        end, new = start + chance.randrange(4), chance.randbytes(chance.randrange(4))
    return data[:start] + new + data[end:]


@pytest.mark.parametrize("kind", [*FORMATS, "glb", "zip"])
def test_a_mutated_file_gives_a_sound_scene_or_a_load_error(kind):
    chance = random.Random(0)
    for _ in range(150):
        if kind in FORMATS:
            texts, pack = FORMATS[kind]
            parts = [text.encode() for text in texts]
            chosen = chance.randrange(len(parts))
            parts[chosen] = mutated(parts[chosen], chance)
            data = pack(*parts)
        else:
            data = mutated(sample(kind), chance)
        with contextlib.suppress(oc.LoadError):
            found = triangles(load(data, kind))
            assert len(found)
            assert np.isfinite(found).all()


def graph(kind, children):
    """Write a file whose group i holds `children[i]`. A number past the end is the part."""
    part, groups = len(children), list(enumerate(children))
    if kind == "glb":
        gltf = Gltf()
        gltf.json["nodes"] = [*({"children": below} for below in children), gltf.node]
        return gltf.glb()
    if kind == "dae":
        library = f'<node id="n{part}">{files.DAE_SHAPE}</node>'
        for i, below in groups:
            links = "".join(f'<instance_node url="#n{j}"/>' for j in below)
            library += f'<node id="n{i}">{links}</node>'
        return files.dae('<node><instance_node url="#n0"/></node>', library=library)
    if kind == "3mf":
        objects = files.solid_3mf(part)
        for i, below in groups:
            links = "".join(f'<component objectid="{j}"/>' for j in below)
            objects += f'<object id="{i}"><components>{links}</components></object>'
        return files.package_3mf(files.model_3mf(objects, '<item objectid="0"/>'))
    edges = [(1, "g0"), (f"g{part}", 2), *((f"g{i}", f"g{j}") for i, js in groups for j in js)]
    links = "".join(f'<Reference3D id="g{i}"/>' for i in range(part + 1))
    for number, edge in zip(itertools.count(10), edges):
        links += files.link_3dxml("Instance3D", number, *edge)
    return files.package_3dxml(files.structure_3dxml(links))


@pytest.mark.parametrize("kind", ["glb", "dae", "3mf", "3dxml"])
class TestGraphs:
    def test_every_path_places_the_part(self, kind):
        assert len(load(graph(kind, [[1, 1], [2, 2, 2]]), kind).names) == 6

    def test_depth_is_no_obstacle(self, kind):
        scene = load(graph(kind, [[i + 1] for i in range(1200)]), kind)
        assert_array_equal(triangles(scene), TRIANGLES)

    @pytest.mark.parametrize("children", [[[0]], [[1], [2, 0]]])
    def test_a_cycle_is_refused(self, kind, children):
        with pytest.raises(oc.LoadError, match="cycle"):
            load(graph(kind, children), kind)

    def test_instances_past_the_limit_are_refused_without_being_made(self, kind):
        with pytest.raises(oc.LoadError, match="limit of 1,000,000"):
            load(graph(kind, [[i + 1] * 2 for i in range(60)]), kind)


def test_a_singular_node_flattens_itself_and_its_children_but_no_other_instance():
    gltf = Gltf()
    gltf.node |= {"scale": [1, 1, 0], "translation": [0, 0, 7], "children": [1]}
    child = {"mesh": 0, "rotation": [0.5**0.5, 0, 0, 0.5**0.5], "translation": [1, 2, 3]}
    gltf.json["nodes"] += [child, {"mesh": 0}]
    gltf.json["scenes"][0]["nodes"].append(2)
    turned = TRIANGLES[..., [0, 2, 1]] * [1, -1, 1] + [1, 2, 3]
    squashed = np.concatenate([TRIANGLES, turned]) * [1, 1, 0] + [0, 0, 7]
    expected = 1000 * np.concatenate([squashed, TRIANGLES])
    assert_allclose(triangles(gltf.load(units="mm")), expected, atol=1e-9)


def test_a_singular_matrix_is_flattened_in_every_kind_of_source():
    numbers = "1 0 0 0 1 0 0 0 0 0 0 0"
    item = f'<item objectid="1" transform="{numbers}"/>'
    structure = files.structure_3dxml(files.link_3dxml("Instance3D", 5, 1, 2, numbers))
    foreign = trimesh.Scene()
    mesh = trimesh.Trimesh(files.VERTICES, files.FACES, process=False)
    foreign.add_geometry(mesh, transform=np.diag([1.0, 1, 0, 1]))
    for scene in (
        load(files.dae(f"<node><scale>1 1 0</scale>{files.DAE_SHAPE}</node>"), "dae"),
        load(files.package_3mf(files.model_3mf(build=item)), "3mf"),
        load(files.package_3dxml(structure), "3dxml"),
        oc.load_scene(foreign),
    ):
        assert_array_equal(triangles(scene), TRIANGLES * [1, 1, 0])
