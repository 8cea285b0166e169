"""A file of too many objects is refused before they are read, so a fault in one goes unseen."""

import pytest
from oracles.scene_files import (
    Gltf,
    dae,
    link_3dxml,
    load,
    model_3mf,
    package_3dxml,
    package_3mf,
    structure_3dxml,
)

import octcollide as oc
from octcollide.io import limits
from octcollide.io.formats import obj, stl

COUNT = 9
FACET = (
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
)
POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def gltf_with(nodes):
    gltf = Gltf()
    gltf.json["accessors"][0]["type"] = "broken"
    gltf.json["nodes"] = nodes
    return gltf.glb()


FILES = {
    "flat.glb": gltf_with([{"matrix": "broken"}] * COUNT),
    "shared.glb": gltf_with([*({"children": [i, i]} for i in (1, 2, 3)), {"mesh": 0}]),
    "a.dae": dae("<node><matrix>broken</matrix></node>" * COUNT),
    "a.3mf": package_3mf(model_3mf(build='<item objectid="broken"/>' * COUNT)),
    "a.3dxml": package_3dxml(
        structure_3dxml("".join(link_3dxml("Instance3D", 5 + i, 1, 2) for i in range(COUNT))),
        "broken",
    ),
    "a.stl": f"solid a\n{FACET}endsolid\n" * COUNT,
    "objects.obj": POINTS + "o a\nf 1 2 3\n" * COUNT,
    "groups.obj": POINTS + "".join(f"g a{i}\nf 1 2 3\n" for i in range(COUNT)),
}


@pytest.mark.parametrize("name", FILES)
def test_objects_are_counted_before_they_are_read(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OBJECTS", COUNT - 1)
    for reader in (obj, stl):  # Their objects cannot be broken one by one.
        monkeypatch.setattr(reader, "triangulate", lambda *_: pytest.fail("an object was read"))
    with pytest.raises(oc.LoadError, match=f"more objects than the limit of {COUNT - 1}"):
        load(FILES[name], name.partition(".")[2])
