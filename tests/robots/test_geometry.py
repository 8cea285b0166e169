"""The shapes of a link, as one mesh."""

import math
import zipfile

import mesh_files
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators
from robot_files import CUBE, element, joint, link, write

import octcollide as oc
from octcollide import shapes

BRICK = shapes.box([1, 0, 0], [2, 2, 3])


@pytest.fixture
def mesh_of(describe):
    return lambda *elements: describe(link("a", *elements)).links[0].mesh


def volume(mesh):
    return np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6


def test_a_box_is_centred_on_its_origin(mesh_of):
    mesh = mesh_of(element('<box size="2 4 6"/>', f'xyz="10 0 0" rpy="0 0 {math.pi / 2}"'))
    assert_allclose(mesh.bounds, [[8, -1, -3], [12, 1, 3]])
    assert volume(mesh) == pytest.approx(48)


@pytest.mark.parametrize("radius", [1e-4, 0.07, 30])
@pytest.mark.parametrize(
    ("kind", "length"), [("sphere", 0), ("cylinder", 0.3), ("capsule", 0.3), ("capsule", 0)]
)
def test_a_round_shape_is_enclosed_by_a_fifth_of_a_percent_at_most(mesh_of, kind, length, radius):
    mesh = mesh_of(element(f'<{kind} radius="{radius}" length="{length}"/>'))
    closed = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    assert mesh.solid
    assert closed.is_volume
    # The true shape reaches no further along a face's normal than that face's plane does.
    a, b, c = mesh.vertices[mesh.faces.T]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    across = np.hypot(*normals.T[:2]) if kind == "cylinder" else 1
    assert ((normals * a).sum(1) >= radius * across + length / 2 * abs(normals[:, 2])).all()
    beyond_ends = np.maximum(abs(mesh.vertices[:, 2]) - length / 2, 0)
    assert np.hypot(np.hypot(*mesh.vertices.T[:2]), beyond_ends).max() <= 1.002 * radius
    assert kind != "cylinder" or not beyond_ends.any()


@pytest.mark.parametrize(("marked", "reach"), [("rod", 3), ("another", 2)])
def test_a_cylinder_may_be_marked_as_a_capsule(mesh_of, marked, reach):
    mesh = mesh_of(
        '<collision name="rod"><geometry><cylinder radius="1" length="4"/></geometry></collision>',
        f'<collision_checking><capsule name="{marked}"/></collision_checking>',
    )
    assert_allclose(mesh.bounds[1], [1, 1, reach], rtol=0.002)


@pytest.mark.parametrize(
    ("scale", "bounds"),
    [
        ("0.001 0.001 0.001", [[0.001, 0, 5], [0.002, 0.002, 5.003]]),
        ("-1 2 1", [[-2, 0, 5], [-1, 4, 8]]),
        ("-1 -1 1", [[-2, -2, 5], [-1, 0, 8]]),
    ],
)
def test_a_mesh_is_scaled_then_placed_and_faces_outward(mesh_of, tmp_path, scale, bounds):
    trimesh.Trimesh(*BRICK).export(tmp_path / "brick.STL")
    mesh = mesh_of(element(f'<mesh filename="brick.STL" scale="{scale}"/>', 'xyz="0 0 5"'))
    assert_allclose(mesh.bounds, bounds)
    assert volume(mesh) == pytest.approx(np.ptp(bounds, axis=0).prod())
    assert mesh.solid


@pytest.mark.parametrize("up", ["Y_UP", "Z_UP"])
def test_the_unit_of_collada_counts_and_its_up_axis_does_not(mesh_of, tmp_path, up):
    (tmp_path / "part.dae").write_text(f"""<COLLADA version="1.4.1">
        <asset><unit meter="0.01"/><up_axis>{up}</up_axis></asset>
        <library_geometries><geometry id="g"><mesh>
          <source id="p"><float_array id="f" count="9">0 0 0 100 0 0 0 200 300</float_array>
            <technique_common><accessor source="#f" count="3" stride="3">
              <param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common>
          </source>
          <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
          <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p>
          </triangles></mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node>
        </visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#s"/></scene></COLLADA>""")
    assert_allclose(mesh_of(element('<mesh filename="part.dae"/>')).bounds[1], [1, 2, 3])


@pytest.mark.parametrize(
    "inner",
    [
        shapes.box(-0.2, 0.2),
        shapes.box(-0.2, 0.7),
        shapes.box(-0.5, 0.5),
        generators.inside_out(shapes.box(-0.2, 0.2)),
        (shapes.box(-0.2, 0.2)[0], shapes.box(-0.2, 0.2)[1][:1]),
    ],
    ids=["nested", "crossing", "equal", "inside out", "open"],
)
def test_a_link_is_solid_wherever_one_of_its_elements_is(mesh_of, tmp_path, inner):
    (tmp_path / "inner.obj").write_bytes(trimesh.Trimesh(*inner).export(file_type="obj").encode())
    mesh = mesh_of(element(CUBE), element('<mesh filename="inner.obj"/>'))
    inside = oc.contains(mesh, [[0, 0.01, 0.02], [-0.4, -0.3, 0.1], [-2, 0, 0]])
    assert_array_equal(inside, [True, True, False])


def test_links_with_only_the_other_geometry_are_a_warning(describe):
    content = (
        link("a", element(CUBE), element('<box size="2 2 2"/>', kind="visual")),
        link("cover", element(CUBE, kind="visual")),
        link("frame"),
        joint("j", "a", "cover") + joint("k", "a", "frame"),
    )
    with pytest.warns(oc.LoadWarning, match="only visual geometry are not tested: 'cover'.$"):
        robot = describe(*content)
    assert [each.mesh is None for each in robot.links] == [False, True, True]
    visual = describe(*content, geometry="visual")
    assert [each.mesh.bounds.max() for each in visual.links[:2]] == [1, 0.5]


def test_a_missing_visual_mesh_does_not_matter(mesh_of):
    mesh = mesh_of(element(CUBE), element('<mesh filename="gone.dae"/>', kind="visual"))
    assert len(mesh.faces) == 12


@pytest.mark.parametrize("shape", ['<sphere radius="0"/>', '<box size="0 0 0"/>'])
def test_a_shape_of_no_size_is_a_warning(mesh_of, shape):
    with pytest.warns(oc.LoadWarning, match="size 0 are left out of the links 'a'"):
        assert len(mesh_of(element(CUBE), element(shape)).faces) == 12


@pytest.mark.parametrize("shape", ['<box size="2 2 0"/>', '<cylinder radius="1" length="0"/>'])
def test_a_flat_shape_is_kept(mesh_of, shape):
    assert_allclose(mesh_of(element(shape)).bounds, [[-1, -1, 0], [1, 1, 0]], rtol=0.002)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ("", "holds no shape"),
        ('<cone radius="1"/>', "holds a <cone>"),
        ('<sphere radius="-1"/>', "must not be negative"),
        ('<sphere radius="NaN"/>', "must be one finite number"),
        ('<cylinder radius="1"/>', "has no length"),
        ('<mesh filename="cut.stl" scale="1 0 1"/>', "none may be 0"),
        ('<mesh filename="gone.stl"/>', "the mesh 'gone.stl' is missing"),
        ('<mesh filename="cut.stl"/>', r"cut\.stl"),
    ],
)
def test_a_fault_names_its_link(mesh_of, tmp_path, shape, message):
    (tmp_path / "cut.stl").write_bytes(mesh_files.binary_stl()[:-20])
    with pytest.raises(oc.LoadError, match=rf"robot\.urdf.*in the link 'a', .*{message}"):
        mesh_of(element(shape))


def test_what_a_mesh_file_lost_is_a_warning_of_the_report(tmp_path):
    with zipfile.ZipFile(tmp_path / "part.zip", "w") as archive:
        archive.writestr("part.stl", mesh_files.binary_stl())
        archive.writestr("part.fbx", "x")
    shape = element('<mesh filename="part.zip"/>')
    urdf = write(tmp_path / "r.urdf", link("a", shape), link("b", shape), joint("j", "a", "b"))
    with pytest.warns(oc.LoadWarning, match=r"In 'part\.zip': .*part\.fbx") as caught:
        robot = oc.load_robot(urdf)
    assert len(caught) == 1
    assert str(caught[0].message) in robot.check([[0], [1]]).warnings


@pytest.mark.parametrize(
    ("content", "around", "named"),
    [
        (element(CUBE, 'xzy="5 0 0"'), "", "xzy in the <origin>"),
        (element(CUBE, 'quat="0 0 1 0"'), "", "quat in the <origin>"),
        (element(CUBE).replace("origin", "orgin"), "", "the <orgin>"),
        (element(CUBE).replace("origin", "pose"), "", "the <pose>"),
        (element(CUBE, kind="colision"), "", "the <colision>"),
        (element(CUBE, kind="Collision"), "", "the <Collision>"),
        (element('<box size="1 1 1" scale="2 2 2"/>'), "", "scale in the <box>"),
        ('<origin xyz="1 0 0"/>', "", "the <origin>"),
        ("", '<axsi xyz="0 0 1"/>', "the <axsi>"),
        ("", '<axis zyx="0 0 1"/>', "zyx in the <axis>"),
    ],
)
def test_a_slip_that_is_not_read_is_a_warning(describe, content, around, named):
    with pytest.warns(oc.LoadWarning, match=f"are not read: {named} on line"):
        describe(link("a", element(CUBE), content), link("b"), joint("j", "a", "b", content=around))


def write_walls(path, sides, *, is_inward, low=(-3, -3, -0.6), high=(3, 3, 0.6)):
    """Some walls of a box round CUBE, each given as an axis and a sign."""
    vertices, faces = shapes.box(low, high)
    normals = trimesh.Trimesh(vertices, faces, process=False).face_normals
    kept = faces[np.any([normals[:, axis] * sign > 0.5 for axis, sign in sides], axis=0)]
    trimesh.Trimesh(vertices, kept[:, ::-1] if is_inward else kept).export(path)


@pytest.mark.parametrize("scale", ["1 1 1", "-1 1 2"])
@pytest.mark.parametrize("is_inward", [False, True])
@pytest.mark.parametrize(
    "files",
    [[[(0, 1), (0, -1), (1, 1), (1, -1), (2, -1)]], [[(2, 1), (2, -1)]], [[(2, 1)], [(2, -1)]]],
    ids=["tray", "sheets", "a sheet each"],
)
def test_an_open_element_round_a_solid_one_leaves_it_solid(
    mesh_of, tmp_path, files, is_inward, scale
):
    for number, sides in enumerate(files):
        write_walls(tmp_path / f"{number}.stl", sides, is_inward=is_inward)
    walls = [element(f'<mesh filename="{n}.stl" scale="{scale}"/>') for n in range(len(files))]
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (200, 3))
    assert oc.contains(mesh_of(element(CUBE), *walls), points).all()


def test_an_inside_that_no_winding_keeps_is_a_warning(mesh_of, tmp_path):
    sides = [(2, 1), (2, -1)]
    write_walls(tmp_path / "in.stl", sides, is_inward=True)
    write_walls(tmp_path / "out.stl", sides, is_inward=False, low=(17, -3, -0.6), high=(23, 3, 0.6))
    both = trimesh.util.concatenate([trimesh.load(tmp_path / f"{n}.stl") for n in ("in", "out")])
    both.export(tmp_path / "both.stl")
    with pytest.warns(oc.LoadWarning, match="link 'a', an open mesh cancels"):
        mesh_of(
            element(CUBE), element(CUBE, 'xyz="20 0 0"'), element('<mesh filename="both.stl"/>')
        )


def test_a_stray_origin_that_moves_nothing_is_no_warning(mesh_of):
    assert mesh_of('<origin xyz="0 0 0" rpy="0 -0 0"/>', element(CUBE)).bounds.max() == 0.5
