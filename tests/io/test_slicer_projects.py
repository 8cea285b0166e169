"""The volumes of 3MF projects from PrusaSlicer, and from Bambu Studio and OrcaSlicer."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from oracles.scene_files import (
    FACES,
    TRIANGLES,
    VERTICES,
    load,
    model_3mf,
    package_3mf,
    solid_3mf,
    triangles,
)

import octcollide as oc

SEVERAL = "Made of several bodies, which are not tested against each other unless they are split"


def entries(**values):
    return "".join(f'<metadata key="{key}" value="{value}"/>' for key, value in values.items())


def volume(index, **values):
    return f'<volume firstid="{4 * index}" lastid="{4 * index + 3}">{entries(**values)}</volume>'


def prusa(*volumes, count=None):
    """Make two instances of an object whose n-th tetrahedron is moved by n / 8."""
    steps = range(count or len(volumes))
    points = "".join(
        f'<vertex x="{x}" y="{y}" z="{z}"/>' for n in steps for x, y, z in VERTICES + n / 8
    )
    faces = "".join(
        f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for n in steps for a, b, c in FACES + 4 * n
    )
    objects = f"""<object id="1"><mesh><vertices>{points}</vertices><triangles>{faces}</triangles>
    </mesh></object><object id="2"><components><component objectid="1"/></components></object>"""
    build = '<item objectid="1"/><item objectid="2" transform="1 0 0 0 1 0 0 0 1 9 0 0"/>'
    config = f'<config><object id="1">{entries(name="hinge")}{"".join(volumes)}</object></config>'
    return package_3mf(model_3mf(objects, build), {"Metadata/Slic3r_PE_model.config": config})


def bambu(*parts):
    """Each part is its object's id, which is also its scale, its name and its type."""
    links = "".join(f'<component p:path="/3D/a.model" objectid="{n}"/>' for n, _, _ in parts)
    root = model_3mf(
        f'<object id="1"><components>{links}</components></object>', '<item objectid="1"/>'
    )
    listed = "".join(
        f'<part id="{n}" subtype="{kind}">{entries(name=name)}</part>' for n, name, kind in parts
    )
    config = f'<config><object id="1">{entries(name="hinge")}{listed}</object><plate/></config>'
    meshes = model_3mf(solid_3mf(1, "") + solid_3mf(2, "", 2))
    return package_3mf(root, {"3D/a.model": meshes, "Metadata/model_settings.config": config})


def test_volumes_that_are_not_split_are_a_warning_of_the_report_alone(recwarn):
    scene = load(prusa(volume(0, name="leaf"), volume(1, name="pin")), "3mf")
    assert scene.names == ["hinge", "hinge#2"]
    assert scene["mesh#2"] is scene["hinge#2"]  # Its name in 0.1.0.
    assert oc.check(scene).warnings == (f"{SEVERAL}: hinge and hinge#2.",)
    assert not recwarn


def test_split_volumes_take_their_names_and_are_shared_by_instances():
    scene = load(prusa(volume(0, name="leaf"), volume(1), count=3), "3mf", split_bodies=True)
    assert scene.names[:4] == ["leaf", "hinge[1]", "hinge[2]", "leaf#2"]
    assert scene["leaf#2"].parent.name == "hinge#2"
    assert scene["leaf"].mesh is scene["leaf#2"].mesh
    assert_array_equal(triangles(scene)[:12], np.concatenate([TRIANGLES + n / 8 for n in range(3)]))
    report = oc.check(scene)
    assert (len(report.clashes), report.warnings) == (6, ())


def test_an_object_of_one_volume_is_split_into_its_shells():
    data = prusa('<volume firstid="0" lastid="7"/>', count=2)
    assert load(data, "3mf", split_bodies=True).names[:2] == ["hinge[0]", "hinge[1]"]


@pytest.mark.parametrize("split_bodies", [False, True])
@pytest.mark.parametrize(
    "data",
    [
        *(
            prusa(volume(0, volume_type="ModelPart"), volume(1, name="aid", volume_type=kind))
            for kind in ("ParameterModifier", "SupportEnforcer", "SupportBlocker")
        ),
        prusa(volume(0), volume(1, name="aid", modifier="1")),
        *(
            bambu((2, "aid", kind), (1, "leaf", "normal_part"))
            for kind in ("modifier_part", "support_enforcer", "support_blocker")
        ),
    ],
    ids=range(7),
)
def test_a_modifier_is_no_body(data, split_bodies, recwarn):
    scene = load(data, "3mf", split_bodies=split_bodies)
    mesh = scene["hinge"].mesh
    assert_array_equal(mesh.vertices[mesh.faces], TRIANGLES)
    assert not any(SEVERAL in line for line in oc.check(scene).warnings)
    assert scene._provenance.left_out == ("A slicer's modifiers are left out: aid.",)
    assert not recwarn


@pytest.mark.parametrize(
    "data",
    [
        prusa(volume(0), volume(1, modifier="1", volume_type="NegativeVolume")),
        bambu((1, "leaf", "normal_part"), (2, "bore", "negative_part")),
    ],
    ids=["prusa", "bambu"],
)
def test_a_negative_volume_is_no_body_and_is_warned_of(data):
    with pytest.warns(oc.LoadWarning, match="negative volumes are not subtracted: hinge"):
        mesh = load(data, "3mf", split_bodies=True)["hinge"].mesh
    assert_array_equal(mesh.vertices[mesh.faces], TRIANGLES)


@pytest.mark.parametrize("split_bodies", [False, True])
def test_volumes_that_are_components_are_always_objects_even_if_they_share_a_mesh(split_bodies):
    parts = (1, "aid", "modifier_part"), (1, "leaf", "normal_part"), (2, "pin", "normal_part")
    scene = load(bambu(*parts), "3mf", split_bodies=split_bodies)
    assert (scene.names, scene["pin"].parent.name) == (["leaf", "pin"], "hinge")
    assert_array_equal(triangles(scene), [*TRIANGLES, *(2 * TRIANGLES)])


@pytest.mark.parametrize("second", [0, 2, -1])
def test_volumes_that_do_not_match_the_mesh_are_refused(second):
    with pytest.raises(oc.LoadError, match="volumes of 'hinge' do not match its 8 triangles"):
        load(prusa(volume(0), volume(second)), "3mf")
