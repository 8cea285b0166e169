"""Writing small glTF, 3MF, DAE and 3DXML files, for the tests of loading."""

import base64
import io
import json
import struct
import zipfile

import numpy as np

import octcollide as oc

# A tetrahedron with outward faces.
VERTICES = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]], "<f4")
FACES = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]], "<u2")
TRIANGLES = VERTICES[FACES]


def load(content, file_type, **options):
    data = content.encode() if isinstance(content, str) else content
    return oc.load_scene(io.BytesIO(data), file_type=file_type, **options)


def triangles(scene):
    mesh = scene.merged()
    return mesh.vertices[mesh.faces]


def words(array):
    return " ".join(map(str, np.ravel(array)))


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


class Gltf:
    """At first a node "part" that holds the tetrahedron. Change `json`, or its parts."""

    def __init__(self):
        self.binary = b""
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        self.primitive = {"attributes": {"POSITION": self.accessor(VERTICES)}}
        self.primitive["indices"] = self.accessor(FACES.ravel())
        self.mesh = {"primitives": [self.primitive]}
        self.node = {"name": "part", "mesh": 0}
        self.json |= {"meshes": [self.mesh], "nodes": [self.node], "scenes": [{"nodes": [0]}]}

    def view(self, data, **fields):
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **fields}
        self.binary += data + bytes(-len(data) % 4)
        self.json["bufferViews"].append(view)
        return len(self.json["bufferViews"]) - 1

    def accessor(self, array, **fields):
        components = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
        accessor = {
            "bufferView": self.view(array.tobytes()),
            "componentType": components[array.dtype.str[1:]],
            "count": len(array),
            "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[array[0].size],
        }
        self.json["accessors"].append(accessor | fields)
        return len(self.json["accessors"]) - 1

    def text(self, uri=None):
        uri = (
            uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        )
        buffers = [{"byteLength": len(self.binary), "uri": uri}]
        return json.dumps(self.json | {"buffers": buffers}, indent=1, ensure_ascii=False)

    def glb(self):
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def load(self, **options):
        return load(self.glb(), "glb", **options)


DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
DAE_TRIANGLES = f"""<triangles count="4" material="absent">
<input semantic="VERTEX" source="#v" offset="0"/><p>{words(FACES)}</p></triangles>"""
DAE_SHAPE = '<instance_geometry url="#g"/>'


def dae(nodes=None, primitives=DAE_TRIANGLES, vertices=VERTICES, library="", metres="1"):
    nodes = nodes or f'<node name="part">{DAE_SHAPE}</node>'
    return f"""{DECLARATION}<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema">
<asset><unit meter="{metres}"/><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="{np.size(vertices)}">{words(vertices)}</float_array>
<technique_common><accessor source="#a" count="{len(vertices)}" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
{primitives}</mesh></geometry></library_geometries><library_nodes>{library}</library_nodes>
<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def solid_3mf(number=1, name="part", scale=1):
    vertices = "\n".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in VERTICES * scale)
    faces = "\n".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in FACES)
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{faces}</triangles></mesh>"
    return f'<object id="{number}" name="{name}">{mesh}</object>'


def model_3mf(objects=None, build='<item objectid="1"/>', unit="millimeter"):
    return f"""{DECLARATION}<model unit="{unit}"
xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06">
<resources>{objects or solid_3mf()}</resources><build>{build}</build></model>"""


def package_3mf(model, others=(), root="3D/3dmodel.model"):
    kind = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"
    links = f'<Relationships><Relationship Target="/{root}" Type="{kind}"/></Relationships>'
    return zipped({"_rels/.rels": links, root: model, **dict(others)})


def link_3dxml(kind, number, parent, child, matrix=None):
    placing = "" if matrix is None else f"<RelativeMatrix>{matrix}</RelativeMatrix>"
    return f"""<{kind} id="{number}" name="link"><IsAggregatedBy>{parent}</IsAggregatedBy>
<IsInstanceOf>{child}</IsInstanceOf>{placing}</{kind}>"""


def structure_3dxml(links=None, name="part"):
    """Reference 1 is the root, and reference 2 the part."""
    return f"""{DECLARATION}<Model_3dxml><ProductStructure root="1">
<Reference3D id="1" name="top"/><Reference3D id="2" name="{name}"/>
<ReferenceRep id="3" format="TESSELLATED" associatedFile="urn:3DXML:part.3DRep"/>
{link_3dxml("InstanceRep", 4, 2, 3)}{links or link_3dxml("Instance3D", 5, 1, 2)}
</ProductStructure></Model_3dxml>"""


def rep_3dxml(faces=None):
    faces = faces or f'<Faces><Face triangles="{words(FACES)}"/></Faces>'
    positions = ",".join(map(words, VERTICES))
    return f"""{DECLARATION}<XMLRepresentation><Root><Rep>{faces}
<VertexBuffer><Positions>{positions}</Positions></VertexBuffer></Rep></Root></XMLRepresentation>"""


def package_3dxml(structure=None, rep=None):
    return zipped(
        {
            "Manifest.xml": "<Manifest><Root>top.3dxml</Root></Manifest>",
            "top.3dxml": structure or structure_3dxml(),
            "part.3DRep": rep or rep_3dxml(),
        }
    )
