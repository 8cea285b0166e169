"""A real building, against the volumes that manifold3d finds its elements to share."""

import csv
import gzip
import re

import pytest
from peers import require_module

import octcollide as oc
from octcollide import cli
from octcollide.io import formats

# The mean thickness of a shared volume, in metres. At a tolerance of 2 mm, the rest are unscored.
CLASH, CLEAR = 0.002, 0.0005
ON_THE_MAP = (512_345.678, 5_812_345.678, 40.0)


def moved_to_the_map(text, metres):
    """Put each outermost placement within one that is far away and turned."""
    east, north, height = (value / metres for value in ON_THE_MAP)
    frame = (
        f"#9000001=IFCCARTESIANPOINT(({east},{north},{height}));\n"
        "#9000002=IFCDIRECTION((0.,0.,1.));\n#9000003=IFCDIRECTION((0.8,0.6,0.));\n"
        "#9000004=IFCAXIS2PLACEMENT3D(#9000001,#9000002,#9000003);\n"
        "#9000005=IFCLOCALPLACEMENT($,#9000004);\n"
    )
    text = re.sub(r"IFCLOCALPLACEMENT\(\$", "IFCLOCALPLACEMENT(#9000005", text)
    return text.replace("DATA;", f"DATA;\n{frame}", 1)


@pytest.fixture(scope="module", autouse=True)
def _mesh_each_file_once():
    models = {}

    def read(file):
        if file.data not in models:
            models[file.data] = formats.ifc.read(file)
        return models[file.data]

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(formats._READERS, "ifc", read)
        yield


@pytest.mark.parametrize("is_on_the_map", [False, True])
@pytest.mark.parametrize("case", ["all", "vs_electrical"])
def test_the_duplex_gives_every_clash_and_no_clear_pair(data, tmp_path, case, is_on_the_map):
    require_module("ifcopenshell")
    paths = []
    for name, metres in {"Duplex_A": 1, "Duplex_Electrical": 0.3048}.items():
        text = gzip.decompress((data / f"buildings/{name}.ifc.gz").read_bytes()).decode("latin-1")
        paths.append(path := tmp_path / f"{name}.ifc")
        path.write_text(moved_to_the_map(text, metres) if is_on_the_map else text, "latin-1")
    against = [] if case == "all" else ["--against", paths[1]]
    command = ["check", paths[0], *against, "--tolerance", "2mm", "-o", tmp_path / "out.json"]
    assert cli.main(list(map(str, command))) == 1

    report = oc.load_report(tmp_path / "out.json")
    assert not [each for each in report.warnings if "IfcOpenShell" in each or "map" in each]
    assert all((clash.point[1] > 5e6) == is_on_the_map for clash in report.clashes)
    found = {frozenset((clash.id_a, clash.id_b)) for clash in report.clashes}
    with (data / f"buildings/duplex_a_{case}.expected.csv").open(encoding="utf-8") as file:
        listed = {
            frozenset((row["a"], row["b"])): float(row["mean_thickness_m"] or "nan")
            for row in csv.DictReader(file)
        }
    clashes = {pair for pair, thickness in listed.items() if thickness > CLASH}
    assert clashes
    assert not clashes - found
    assert not found - {pair for pair, thickness in listed.items() if not thickness < CLEAR}
