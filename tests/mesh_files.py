"""Writing polygons as STL, OBJ, PLY and OFF, and loading what was written."""

import io
import struct

import numpy as np

import octcollide as oc

# A pyramid. Every coordinate is exact in single precision.
VERTICES = [(0.25, -1.5, 0.5), (2.25, -1.5, 0.5), (2.25, 1.5, 0.5), (0.25, 1.5, 0.5), (1, 0, 4.75)]
FACES = [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4), (3, 2, 1), (3, 1, 0)]
TRIANGLES = np.array(VERTICES)[FACES,]


def load(content, file_type):
    data = content.encode() if isinstance(content, str) else content
    return oc.load_scene(io.BytesIO(data), file_type=file_type)


def triangles(content, file_type):
    mesh = load(content, file_type).merged()
    return mesh.vertices[mesh.faces]


def _lines(rows, keyword=""):
    return "".join(keyword + " ".join(map(str, row)) + "\n" for row in rows)


def obj(vertices=VERTICES, faces=FACES, name=None):
    heading = "" if name is None else f"o {name}\n"
    return heading + _lines(vertices, "v ") + _lines(([i + 1 for i in f] for f in faces), "f ")


def stl(vertices=VERTICES, faces=FACES, name=""):
    loops = (_lines((vertices[i] for i in face), "vertex ") for face in faces)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid {name}\n{facets}endsolid {name}\n"


def off(vertices=VERTICES, faces=FACES):
    return f"OFF\n{len(vertices)} {len(faces)} 0\n" + _counted(vertices, faces)


def ply(vertices=VERTICES, faces=FACES):
    return _ply_header("ascii", vertices, faces) + _counted(vertices, faces)


def binary_ply(vertices=VERTICES, faces=FACES, order="<"):
    name = {"<": "binary_little_endian", ">": "binary_big_endian"}[order]
    body = b"".join(struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces)
    points = np.array(vertices, f"{order}f4").tobytes()
    return _ply_header(name, vertices, faces).encode() + points + body


def binary_stl(vertices=VERTICES, faces=FACES, header=b"", count=None):
    corners = np.array(vertices, "<f4")[faces,]
    body = b"".join(bytes(12) + triangle.tobytes() + bytes(2) for triangle in corners)
    return header.ljust(80) + struct.pack("<I", len(faces) if count is None else count) + body


def _counted(vertices, faces):
    return _lines(vertices) + _lines((len(face), *face) for face in faces)


def _ply_header(encoding, vertices, faces):
    return (
        f"ply\nformat {encoding} 1.0\nelement vertex {len(vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )


TEXT_WRITERS = {"stl": stl, "obj": obj, "ply": ply, "off": off}
WRITERS = [*TEXT_WRITERS.items(), ("stl", binary_stl), ("ply", binary_ply)]
