"""Small IFC files, written as text so that they can be as wrong as real ones."""

SCHEMAS = ["IFC2X3", "IFC4", "IFC4X3_ADD2"]


class Raw(str):
    """A value that is written as it is, such as ``#12`` or ``.METRE.``."""


def _written(value):
    if value is None:
        return "$"
    if isinstance(value, Raw):
        return value
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, list | tuple):
        return f"({','.join(map(_written, value))})"
    return f"{value:.17E}" if isinstance(value, float) else str(value)


def _floats(values):
    return [float(value) for value in values]


class Building:
    """A project with one storey. `unit` is a prefix of the metre, "FOOT", or None for no unit."""

    def __init__(self, schema="IFC4", unit="", origin=(0, 0, 0)):
        self.schema, self.lines, self.guids = schema, [], {}
        self.context = self.add(
            "GeometricRepresentationContext", None, "Model", 3, 1e-5, self.axes(origin), None
        )
        units = None if unit is None else self.add("UnitAssignment", [self.length_unit(unit)])
        self.project = self.rooted("Project", "project", *[None] * 4, [self.context], units)
        self.storey = self.spatial("BuildingStorey", "ground", self.project)

    def __bytes__(self):
        header = (
            "FILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\n"
            f"FILE_SCHEMA(('{self.schema}'));"
        )
        data = "\n".join(self.lines)
        return (
            f"ISO-10303-21;\nHEADER;\n{header}\nENDSEC;\nDATA;\n{data}\nENDSEC;\nEND-ISO-10303-21;\n"
        ).encode()

    def save(self, path):
        path.write_bytes(bytes(self))
        return path

    def ahead(self, steps):
        """Refer to an entity that is yet to be added: 1 is the next."""
        return Raw(f"#{len(self.lines) + steps}")

    def add(self, kind, *values):
        reference = self.ahead(1)
        self.lines.append(f"{reference}=IFC{kind.upper()}{_written(values)};")
        return reference

    def rooted(self, kind, name, *values):
        self.guids[name] = f"{len(self.lines):022}"
        return self.add(kind, self.guids[name], None, name, *values)

    def relate(self, kind, *values):
        return self.rooted(f"Rel{kind}", None, None, *values)

    def length_unit(self, unit):
        prefix = Raw(f".{unit}.") if unit not in ("", "FOOT") else None
        metric = self.add("SIUnit", Raw("*"), Raw(".LENGTHUNIT."), prefix, Raw(".METRE."))
        if unit != "FOOT":
            return metric
        factor = self.add("MeasureWithUnit", Raw("IFCLENGTHMEASURE(0.3048)"), metric)
        exponents = self.add("DimensionalExponents", 1, *[0] * 6)
        return self.add("ConversionBasedUnit", exponents, Raw(".LENGTHUNIT."), unit, factor)

    def point(self, at):
        return self.add("CartesianPoint", _floats(at))

    def direction(self, along):
        return self.add("Direction", _floats(along))

    def axes(self, at=(0, 0, 0), x=None):
        turn = [None, None] if x is None else [self.direction((0, 0, 1)), self.direction(x)]
        return self.add("Axis2Placement3D", self.point(at), *turn)

    def placement(self, at=(0, 0, 0), x=None, within=None):
        return self.add("LocalPlacement", within, self.axes(at, x))

    def extrusion(self, kind, sizes, height, at):
        centre = self.add("Axis2Placement2D", self.point((0, 0)), None)
        profile = self.add(kind, Raw(".AREA."), None, centre, *_floats(sizes))
        up = self.direction((0, 0, 1))
        return self.add("ExtrudedAreaSolid", profile, self.axes(at), up, float(height))

    def box(self, size=(1, 1, 1), at=(0, 0, 0)):
        """`at` is its lowest corner."""
        middle = (at[0] + size[0] / 2, at[1] + size[1] / 2, at[2])
        return self.extrusion("RectangleProfileDef", size[:2], size[2], middle)

    def cylinder(self, radius, height):
        return self.extrusion("CircleProfileDef", [radius], height, (0, 0, 0))

    def brep(self, vertices, faces):
        points = [self.point(vertex) for vertex in vertices]
        loops = [self.add("PolyLoop", [points[corner] for corner in face]) for face in faces]
        bounds = [self.add("FaceOuterBound", loop, Raw(".T.")) for loop in loops]
        shell = self.add("ClosedShell", [self.add("Face", [bound]) for bound in bounds])
        return self.add("FacetedBrep", shell)

    def shape(self, items, identifier="Body", context=None):
        return self.add("ShapeRepresentation", context or self.context, identifier, None, items)

    def map(self, items, origin=(0, 0, 0)):
        return self.add("RepresentationMap", self.axes(origin), self.shape(items))

    def mapped(self, source, at=(0, 0, 0), x=(1, 0, 0), y=(0, 1, 0), scale=1):
        x, y, z = map(self.direction, (x, y, (0, 0, 1)))
        kind = "CartesianTransformationOperator3D"
        return self.add("MappedItem", source, self.add(kind, x, y, self.point(at), float(scale), z))

    def stretched(self, items, scales):
        x, y, z = _floats(scales)
        kind = "CartesianTransformationOperator3DnonUniform"
        operator = self.add(kind, None, None, self.point((0, 0, 0)), x, None, y, z)
        return self.add("MappedItem", self.map(items), operator)

    def product(self, kind, name, placement, shapes, *rest):
        shape = self.add("ProductDefinitionShape", None, None, shapes) if shapes else None
        return self.rooted(kind, name, None, None, placement, shape, *rest)

    def spatial(self, kind, name, whole, items=()):
        shapes = [self.shape(items)] if items else []
        rest = [
            None,
            Raw(".ELEMENT."),
            *[None] * {"Site": 5}.get(kind, 2 if kind == "Space" else 1),
        ]
        product = self.product(kind, name, self.placement(), shapes, *rest)
        self.relate("Aggregates", whole, [product])
        return product

    def loose(self, name, items=(), at=(0, 0, 0), *, kind="Wall", placement=None, shapes=None):
        """Add an element that is in no storey."""
        shapes = shapes or ([self.shape(items)] if items else [])
        has_predefined_type = self.schema != "IFC2X3" or kind == "Stair"
        rest = [None] * (1 + has_predefined_type)  # Tag comes first
        return self.product(kind, name, placement or self.placement(at), shapes, *rest)

    def element(self, *arguments, within=None, **options):
        element = self.loose(*arguments, **options)
        self.relate("ContainedInSpatialStructure", [element], within or self.storey)
        return element

    def opening(self, host, items, at=(0, 0, 0), **options):
        opening = self.loose("opening", items, at, kind="OpeningElement", **options)
        self.relate("VoidsElement", host, opening)

    def map_conversion(self, east, north, x=(1, 0), crs="EPSG:25832", unit=None, scale=None):
        if self.schema == "IFC2X3":
            names = ["Eastings", "Northings", "XAxisAbscissa", "XAxisOrdinate"]
            values = [Raw(f"IFCREAL({float(value)})") for value in (east, north, *x)]
            properties = [
                self.add("PropertySingleValue", name, None, value, None)
                for name, value in zip(names, values, strict=True)
            ]
            group = self.rooted("PropertySet", "ePSet_MapConversion", None, properties)
            self.relate("DefinesByProperties", [self.project], group)
            return
        unit = None if unit is None else self.length_unit(unit)
        target = self.add("ProjectedCRS", crs, *[None] * 5, unit)
        self.add("MapConversion", self.context, target, *_floats([east, north, 0, *x]), scale)
