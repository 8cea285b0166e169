"""What STL, OBJ, PLY and OFF each allow, and what their exporters get wrong."""

import io
import struct

import numpy as np
import pytest
import trimesh
from mesh_files import (
    FACES,
    TEXT_WRITERS,
    TRIANGLES,
    VERTICES,
    WRITERS,
    binary_ply,
    binary_stl,
    load,
    obj,
    off,
    ply,
    stl,
    triangles,
)
from numpy.testing import assert_allclose, assert_array_equal

import octcollide as oc


@pytest.mark.parametrize(
    ("file_type", "form"),
    [("stl", "stl"), ("stl", "stl_ascii"), ("obj", "obj"), ("ply", "ply"), ("off", "off")],
)
def test_a_clean_file_gives_the_arrays_that_trimesh_reads(file_type, form):
    # It has more numbers than are converted at once.
    source = trimesh.Trimesh(*oc.shapes.torus(2, 1, segments=60, sides=100), process=False)
    content = source.export(file_type=form)
    data = content.encode() if isinstance(content, str) else content
    expected = trimesh.load_mesh(io.BytesIO(data), file_type=file_type, process=False)
    mesh = load(data, file_type).merged()
    assert_array_equal(mesh.vertices, expected.vertices)
    assert_array_equal(mesh.faces, expected.faces)


@pytest.mark.parametrize(("file_type", "write"), [*TEXT_WRITERS.items(), ("ply", binary_ply)])
def test_polygons_of_mixed_sizes_and_concave_ones_keep_their_areas(file_type, write):
    u = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
    content = write([(x, y, 0) for x, y in u], [(0, 1, 2), range(8), (1, 5, 7, 0)])
    areas = load(content, file_type).merged().to_trimesh().area_faces
    assert_allclose([areas[0], areas[1:7].sum(), areas[7:].sum()], [4.5, 7, 3])


@pytest.mark.parametrize(("file_type", "write"), WRITERS)
@pytest.mark.parametrize("scale", [2.0**-40, 2.0**40])
def test_any_scale_is_kept(file_type, write, scale):
    assert_array_equal(triangles(write(np.array(VERTICES) * scale), file_type), TRIANGLES * scale)


class TestStl:
    @pytest.mark.parametrize("tail", [b"", b"\n", b"\r\n", bytes(400), b"endsolid".ljust(50, b"x")])
    @pytest.mark.parametrize("header", [b"solid a\n", b"<html>", "Teil".encode("utf-16"), b"\0"])
    def test_a_binary_file_may_begin_with_anything_and_end_in_padding(self, header, tail):
        assert_array_equal(triangles(binary_stl(header=header) + tail, "stl"), TRIANGLES)

    @pytest.mark.parametrize("count", [0, 1, 5])
    @pytest.mark.parametrize("tail", [b"", b"\n"])
    def test_triangles_beyond_the_count_are_read(self, count, tail):
        assert_array_equal(triangles(binary_stl(count=count) + tail, "stl"), TRIANGLES)

    @pytest.mark.parametrize("tail", [binary_stl(), bytes(range(100, 200))], ids=["stl", "junk"])
    def test_a_long_tail_that_is_no_triangles_is_refused(self, tail):
        with pytest.raises(oc.LoadError, match="neither padding nor whole triangles"):
            load(binary_stl() + tail, "stl")

    def test_a_binary_file_with_converted_line_ends_is_refused(self):
        data = binary_stl([*VERTICES[:4], (0, 0, struct.unpack("<f", b"\n\0\0@")[0])])
        with pytest.raises(oc.LoadError, match="line ends"):
            load(data.replace(b"\n", b"\r\n"), "stl")

    def test_solids_may_be_nameless_empty_or_named_alike(self):
        text = stl(name="pin") + stl(faces=[], name="void") + stl() + stl(name="pin")
        assert load(text, "stl").names == ["pin", "mesh", "pin#2"]

    def test_end_marks_may_be_two_words_and_normals_anything(self):
        text = stl().replace("end", "end ").replace("normal 0 0 0", "normal -1.#IND nan")
        assert_array_equal(triangles(text, "stl"), TRIANGLES)

    @pytest.mark.parametrize("lost", ["vertex 1 0 4.75\n", "facet normal 0 0 0\n"])
    def test_a_facet_that_lost_a_line_is_refused(self, lost):
        with pytest.raises(oc.LoadError, match="line"):
            load(stl().replace(lost, "", 3), "stl")

    def test_a_file_cut_after_the_name_of_its_second_solid_is_refused(self):
        with pytest.raises(oc.LoadError, match="cut short"):
            load(stl() + "solid b\n", "stl")


class TestObj:
    def test_vertices_keep_their_numbers_whatever_their_use(self):
        text = obj(faces=[]) + "vt 0 0\nvt 1 1\nvn 0 0 1\nf 4/1 2/1 3/1\nf 4/2/1 3/2/1 2//1\n"
        mesh = load(text, "obj").merged()
        assert_array_equal(mesh.vertices, VERTICES)
        assert_array_equal(mesh.faces, [[3, 1, 2], [3, 2, 1]])

    def test_relative_indices_count_from_their_line_and_merging_keeps_the_numbers(self):
        moved = np.add(VERTICES, 8)
        text = obj(faces=[], name="a") + "f -4 -3 -2\n" + obj(moved, [], "b") + "f -1 -2 -3\n"
        scene = load(text, "obj")
        assert_array_equal(scene["b"].mesh.vertices, moved)
        assert_array_equal(scene.merged().vertices, [*VERTICES, *moved])
        assert_array_equal(scene.merged().faces, [[1, 2, 3], [9, 8, 7]])

    def test_groups_are_parts_that_may_share_vertices_and_be_taken_up_again(self):
        text = "g default\n" + obj(faces=[]) + "g a\nf 1 2 5\ng b\nf 2 3 5\ng a\nf 3 4 5\n"
        scene = load(text, "obj")
        assert scene.names == ["a", "b"]
        assert_array_equal(scene["b"].mesh.vertices, TRIANGLES[1])
        assert_array_equal(triangles(text, "obj"), TRIANGLES[[0, 2, 1]])

    def test_objects_outrank_groups_and_may_be_named_alike(self):
        text = obj() + "o pin\ng red\nf 1 2 3\ng blue\nf 1 2 4\no pin\nf 1 2 5\no void\n"
        assert load(text, "obj").names == ["mesh", "pin", "pin#2"]

    def test_a_statement_may_continue_on_the_next_line(self):
        text = obj().replace(" 5\n", " \\\n  5\n").replace(" 0.5", "\\\r\n0.5")
        assert_array_equal(triangles(text, "obj"), TRIANGLES)

    def test_colours_lines_points_and_unknown_statements_are_passed_over(self):
        text = (
            "mtllib a.mtl\nf 1 2\n" + obj().replace("0.5\n", "0.5 1 0 0\n") + "l 1 2\np 1\nvc 1\n"
        )
        assert_array_equal(triangles(text, "obj"), TRIANGLES)

    @pytest.mark.parametrize(
        ("line", "cause"),
        [
            ("f -6 1 2", "past the first vertex"),
            ("f 1 2 3.5", "not a whole number"),
            ("f1 2 3", "keyword and a space"),
            ("1 2 3", "keyword and a space"),
            ("surf 0 1 0 1 1 2 3 4", "free-form"),
        ],
    )
    def test_geometry_that_cannot_be_read_is_not_passed_over(self, line, cause):
        with pytest.raises(oc.LoadError, match=f"line 12 .*{cause}"):
            load(f"{obj()}{line}\n", "obj")


class TestPly:
    @pytest.mark.parametrize("order", "<>")
    @pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
    @pytest.mark.parametrize("tail", [b"", b"\n"])
    def test_a_binary_file_may_have_the_slips_of_text_in_its_header(self, order, line_end, tail):
        header, mark, body = binary_ply(order=order).partition(b"end_header\n")
        header = (
            b"\xef\xbb\xbf" + header + b"\n\tcomment caf\xe9 end_header element face 9\n" + mark
        )
        data = header.replace(b"\n", line_end) + body + tail
        assert_array_equal(triangles(data, "ply"), TRIANGLES)

    @pytest.mark.parametrize("write", [ply, lambda **given: binary_ply(**given).decode("latin-1")])
    def test_strips_are_unrolled(self, write):
        text = write(faces=[(0, 1, 3, 2, -1, 0, 1, 4), (2, 3, 4)]).replace("face", "tristrips")
        mesh = load(text.encode("latin-1"), "ply").merged()
        assert_array_equal(mesh.faces, [[0, 1, 3], [3, 1, 2], [0, 1, 4], [2, 3, 4]])

    @pytest.mark.parametrize("encoding", ["ascii", "binary_big_endian"])
    @pytest.mark.parametrize("faces", [FACES, [*FACES[:4], (3, 2, 1, 0)]], ids=["alike", "mixed"])
    def test_other_elements_and_properties_may_come_in_any_order(self, encoding, faces):
        header = (
            f"ply\nformat {encoding} 1.0\nelement note 2\nproperty list uchar short text\n"
            f"element face {len(faces)}\nproperty uchar flag\n"
            "property list int ushort vertex_index\n"
            "property list uchar float texcoord\nelement vertex 5\nproperty double z\n"
            "property uint8 red\nproperty float32 x\nproperty float y\nelement edge 0\nend_header\n"
        )
        records = [("Bh", 1, 7), ("B", 0)]
        records += [(f"Bi{len(face)}HB2f", 9, len(face), *face, 2, 0.5, 0.5) for face in faces]
        records += [("dBff", z, 255, x, y) for x, y, z in VERTICES]
        if encoding == "ascii":
            body = "\n".join(" ".join(map(str, values)) for _, *values in records).encode()
        else:
            body = b"".join(struct.pack(f">{layout}", *values) for layout, *values in records)
        assert_array_equal(triangles(header.encode() + body, "ply"), TRIANGLES)

    @pytest.mark.parametrize("face", [(), (0,), (0, 1)])
    def test_faces_of_under_three_corners_are_no_triangles(self, face):
        with pytest.raises(oc.LoadError, match="no triangles"):
            load(binary_ply(faces=[face, face]), "ply")

    def test_corners_must_be_whole_numbers(self):
        with pytest.raises(oc.LoadError, match="whole numbers"):
            load(binary_ply().replace(b"uchar int", b"uchar float"), "ply")


class TestOff:
    @pytest.mark.parametrize("start", ["OFF ", "OFF", "", "COFF\n", "STCNOFF\n"])
    def test_the_keyword_has_many_forms(self, start):
        assert_array_equal(triangles(off().replace("OFF\n", start), "off"), TRIANGLES)

    def test_colours_are_passed_over(self):
        text = off().replace("0.5\n", "0.5 1 0 0 1\n").replace(" 4\n", " 4 0.1 0.2 0.3\n")
        assert_array_equal(triangles(text, "off"), TRIANGLES)

    @pytest.mark.parametrize("keyword", ["4OFF", "OFF BINARY"])
    def test_other_dimensions_and_binary_are_refused(self, keyword):
        with pytest.raises(oc.LoadError, match="three dimensions"):
            load(off().replace("OFF", keyword), "off")
