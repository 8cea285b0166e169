import numpy as np
import pytest
from numpy.testing import assert_array_equal
from oracles.scene_files import TRIANGLES, load, model_3mf, package_3mf, solid_3mf, triangles

import octcollide as oc


def assembly(number, name, *components):
    listed = "".join(f"<component {attributes}/>" for attributes in components)
    return f'<object id="{number}" name="{name}"><components>{listed}</components></object>'


def test_components_are_placed_within_their_item_and_share_their_mesh():
    pair = assembly(2, "pair", 'objectid="1"', 'objectid="1" transform="1 0 0 0 1 0 0 0 1 5 0 0"')
    item = '<item objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 7"/>'
    scene = load(package_3mf(model_3mf(solid_3mf() + pair, item, "inch")), "3mf")
    assert (scene.names, scene.units) == (["part", "part#2"], "in")
    assert scene["part"].parent.name == "pair"
    assert scene["part"].mesh is scene["part#2"].mesh
    assert_array_equal(scene.bounds, [[-2, 0, 7], [0, 6, 10]])


def test_sub_models_have_ids_of_their_own():
    links = ['p:path="/3D/a.model" objectid="2"', 'p:path="/3D/My%20B.model" objectid="1"']
    others = {
        "3D/a.model": model_3mf(solid_3mf(1, "unused", 9) + solid_3mf(2, "a")),
        "3D/my b.model": model_3mf(solid_3mf(1, "b", 2)),
    }
    scene = load(package_3mf(model_3mf(assembly(1, "all", *links)), others, "3D/top.model"), "3mf")
    assert scene.names == ["a", "b"]
    assert_array_equal(triangles(scene), np.concatenate([TRIANGLES, 2 * TRIANGLES]))


def test_a_lone_body_takes_the_name_of_its_part():
    objects = solid_3mf(1, "body1") + solid_3mf(2, "body2", 2)
    objects += assembly(3, "lid", 'objectid="1"') + assembly(4, "jar", 'objectid="2"')
    build = '<item objectid="3"/><item objectid="4"/>'
    scene = load(package_3mf(model_3mf(objects, build)), "3mf")
    assert list(scene) == ["lid", "jar"]
    assert_array_equal(triangles(scene), np.concatenate([TRIANGLES, 2 * TRIANGLES]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('objectid="1"', 'objectid="7"', "object '7'"),
        ('objectid="1"', 'objectid="1" p:path="/gone.model"', "missing: gone.model"),
        ('objectid="1"', 'objectid="1" p:path="/inch.model"', "not in mm"),
        ("</mesh>", "<beamlattice/></mesh>", "beamlattice"),
        ("</resources>", solid_3mf() + "</resources>", "same id"),
        ('v1="1"', 'v1="-1"', "vertex -1"),
        ('z="3.0"', 'z="nan"', "finite"),
    ],
    ids=range(7),
)
def test_what_would_give_the_wrong_shape_is_refused(old, new, message):
    data = package_3mf(model_3mf().replace(old, new), {"inch.model": model_3mf(unit="inch")})
    with pytest.raises(oc.LoadError, match=message):
        load(data, "3mf")


SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing/"


def with_extension(model, namespace="urn:example:notes", required=""):
    return model.replace(
        "<model ", f'<model xmlns:x="{namespace}" requiredextensions="{required}" '
    )


@pytest.mark.parametrize(
    "name", ["material/2015/02", "trianglesets/2021/07", "slice/2015/07", "core/2015/02"]
)
def test_a_required_extension_that_changes_no_triangle_is_accepted(name):
    data = package_3mf(with_extension(model_3mf(), SCHEMAS + name, "p x"))
    assert_array_equal(triangles(load(data, "3mf")), TRIANGLES)


@pytest.mark.parametrize("is_in_sub_model", [False, True])
@pytest.mark.parametrize(
    ("namespace", "required"),
    [("urn:example:shapes", "p x"), (f"{SCHEMAS}securecontent/2019/04", "x"), ("urn:x", "absent")],
)
def test_any_other_required_extension_is_refused(namespace, required, is_in_sub_model):
    model = with_extension(model_3mf(), namespace, required)
    root = model_3mf(build='<item objectid="1" p:path="/a.model"/>') if is_in_sub_model else model
    with pytest.raises(oc.LoadError, match=f"needs the extension ({namespace}|absent)"):
        load(package_3mf(root, {"a.model": model}), "3mf")


def test_a_mesh_that_stands_in_for_slices_is_refused():
    model = model_3mf().replace("<object ", '<object x:meshresolution="lowres" ')
    with pytest.raises(oc.LoadError, match="slices"):
        load(package_3mf(with_extension(model, f"{SCHEMAS}slice/2015/07", "x")), "3mf")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<vertices>", '<vertices><x:vertex x="9" y="9" z="9"/>'),
        ("<triangles>", '<triangles><x:triangle v1="0" v2="1" v3="2"/>'),
        ("<mesh>", '<mesh><x:notes><vertex x="9" y="9" z="9"/></x:notes><x:levelset/>'),
        ("<mesh>", "<x:mesh/><mesh>"),
        ("<mesh>", '<x:components><x:component objectid="1"/></x:components><mesh>'),
        ("<resources>", '<resources><x:object id="1"/>'),
        ("<build>", '<build><x:item objectid="1"/>'),
        ("<item ", '<item x:path="/notes.model" '),
        ("core/2015/02", "2013/01"),
    ],
    ids=range(9),
)
def test_what_is_in_another_namespace_is_passed_over(old, new):
    data = package_3mf(with_extension(model_3mf().replace(old, new)))
    assert_array_equal(triangles(load(data, "3mf")), TRIANGLES)


def test_a_placed_object_with_nothing_to_read_is_warned_of():
    objects = solid_3mf() + '<object id="2" name="ball"><x:sphere/></object>'
    model = with_extension(model_3mf(objects, '<item objectid="1"/><item objectid="2"/>'))
    with pytest.warns(oc.LoadWarning, match="no triangles .*: ball"):
        load(package_3mf(model), "3mf")
