"""Exact shapes in millimetres, and the STEP and IGES files that OpenCASCADE writes of them."""

import re
import tempfile
from pathlib import Path

from octcollide.io.formats.cad.kernel import compound_of, occ


def box(low=(0, 0, 0), size=10):
    return occ.BRepPrimAPI_MakeBox(occ.gp_Pnt(*low), size, size, size).Shape()


def cylinder(radius, height=10):
    return occ.BRepPrimAPI_MakeCylinder(radius, height).Shape()


def sphere(radius):
    return occ.BRepPrimAPI_MakeSphere(radius).Shape()


def torus(major, minor):
    return occ.BRepPrimAPI_MakeTorus(major, minor).Shape()


def cut(shape, tool):
    return occ.BRepAlgoAPI_Cut(shape, tool).Shape()


def bodies(*shapes):
    return compound_of(list(shapes))


def at(x=0, y=0, z=0, *, turn=0.0):
    """A turn about z, and then a move."""
    placement = occ.gp_Trsf()
    placement.SetRotation(occ.gp.OZ_s(), turn)
    placement.SetTranslationPart(occ.gp_Vec(x, y, z))
    return occ.TopLoc_Location(placement)


def step(components, *, unit="MM", schema="AP214IS"):
    """Write an assembly "top" of (occurrence's name, product's name, shape or list, location)."""
    document = occ.TDocStd_Document(occ.TCollection_ExtendedString("XmlXCAF"))
    occ.XCAFDoc_DocumentTool.SetLengthUnit_s(document, 0.001)
    tool, labels = occ.XCAFDoc_DocumentTool.ShapeTool_s(document.Main()), {}

    def named(label, name):
        occ.TDataStd_Name.Set_s(label, occ.TCollection_ExtendedString(name, True))
        return label

    def product(name, content):
        if name not in labels:
            is_assembly = isinstance(content, list)
            labels[name] = named(
                tool.NewShape() if is_assembly else tool.AddShape(content, False), name
            )
            for called, *part, location in content if is_assembly else ():
                named(tool.AddComponent(labels[name], product(*part), location), called)
        return labels[name]

    product("top", components)
    tool.UpdateAssemblies()
    occ.STEPCAFControl_Controller.Init_s()
    occ.Interface_Static.SetCVal_s("write.step.unit", unit)
    occ.Interface_Static.SetCVal_s("write.step.schema", schema)
    writer = occ.STEPCAFControl_Writer()
    assert writer.Transfer(document)
    return _written(writer.Write)


def step_of(shape, **options):
    return step([("part", "part", shape, at())], **options)


def iges(*shapes, unit="MM", solids=True):
    """Without `solids` the faces are written loose, as most programs do."""
    writer = occ.IGESControl_Writer(unit, int(solids))
    for shape in shapes:
        assert writer.AddShape(shape)
    writer.ComputeModel()
    return _written(writer.Write)


def _written(write):
    with tempfile.TemporaryDirectory() as folder:
        write(str(path := Path(folder, "model")))
        return path.read_text(encoding="utf-8")


def edited(text, pattern, replacement):
    """Replace the last match."""
    *_, last = re.finditer(pattern, text, re.DOTALL)
    return text[: last.start()] + last.expand(replacement) + text[last.end() :]
