"""From sources to one scene, in one unit."""

from __future__ import annotations

import dataclasses
import itertools
import os
import warnings
from pathlib import PurePath
from typing import IO, TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np

from octcollide._base import foreign
from octcollide._base.units import canonical, factor
from octcollide.errors import LoadError, LoadWarning
from octcollide.io import archives, bodies, formats, hierarchy, limits
from octcollide.io.errors import cannot_load
from octcollide.io.file import NAMELESS, File, PathName, read_file
from octcollide.io.formats import cad
from octcollide.io.model import Model
from octcollide.io.options import Options
from octcollide.matrices import IDENTITY
from octcollide.mesh import Mesh, MeshLike, Split, is_geometry
from octcollide.scene import Scene, conversion
from octcollide.scene.georeferences import disagreements
from octcollide.scene.graph import Row
from octcollide.scene.metadata import Provenance, sentences_naming

if TYPE_CHECKING:
    from collections.abc import Iterable

    import trimesh

Source: TypeAlias = Union[PathName, IO[bytes], MeshLike, "trimesh.Scene"]
# For each model, what to call it in a message, and its unit if it states one that is known.
StatedUnits: TypeAlias = list[tuple[str, str | None]]


def load_scene(
    source: Source | Iterable[Source],
    *,
    file_type: str | None = None,
    units: str | None = None,
    solid: bool | None = None,
    split: Split = "adaptive",
    deflection: float | str | None = None,
    split_bodies: bool = False,
) -> Scene:
    r"""Read a scene, with its names, hierarchy, shared meshes and units.

    No vertex is welded and no face is dropped. A repeated name gets ``#2``, ``#3`` and so on, and a
    mesh without a name takes the file's stem.

    Parameters
    ----------
    source : path, binary file object, trimesh, CadQuery or build123d object, or a list of them
        An archive stands for the list of its model files. A file object is read from its
        current position, and left open.
    file_type : str, optional
        Such as ``"stl"``. The default is the extension, so a stream without a name needs it.
    units : str, optional
        Such as ``"mm"``. A file that states its unit is converted to this one; a file that states
        none is taken to be in it.
    solid, split
        As for `Mesh`, for every mesh.
    deflection : length, optional
        How far triangles may depart from an exact surface: a number in the scene's units, or text
        such as ``"0.002mm"``. The default is 0.01 mm, and more for large parts.
    split_bodies : bool
        Whether to turn a part of several bodies into a group of them, so that they are tested
        against each other.

    Warns
    -----
    LoadWarning
        If the file loaded, but something in it did not. A report on the scene says so too.

    Raises
    ------
    FileNotFoundError
        If a path does not exist.
    LoadError
        If a file cannot be read, or yields no triangles.

    Examples
    --------
    >>> import io
    >>> import octcollide as oc
    >>> text = b"o sail\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    >>> scene = oc.load_scene(io.BytesIO(text), file_type="obj", units="metres")
    >>> scene.names, scene.units
    (['sail'], 'm')
    """
    scene, _ = load_with_units(
        source,
        file_type=file_type,
        units=units,
        solid=solid,
        split=split,
        deflection=deflection,
        split_bodies=split_bodies,
    )
    _warn_of_losses(scene)
    return scene


def load_with_units(
    source: Source | Iterable[Source],
    *,
    file_type: str | None = None,
    units: str | None = None,
    solid: bool | None = None,
    split: Split = "adaptive",
    deflection: float | str | None = None,
    split_bodies: bool = False,
) -> tuple[Scene, StatedUnits]:
    """Do the work of `load_scene`, but for its warnings, and tell which unit each file states."""
    # Bad options are the caller's mistake: refuse them before they can look like a file's fault.
    units = None if units is None else canonical(units)
    Mesh(np.empty((0, 3)), solid=solid, split=split)

    if not isinstance(split_bodies, bool | np.bool_):
        raise TypeError(f"split_bodies is {split_bodies!r}; it must be True or False.")
    options = Options(units, deflection, bool(split_bodies))
    options.deflection_in("m")

    models = [
        pair
        for name, one in _listed(source).items()
        for pair in _read(one, name, file_type, options)
    ]
    rows: list[Row[Mesh]] = []
    for label, model in models:
        try:
            scale = _scale(model, units)
            is_unsplit = split_bodies and not model.knows_bodies
            parts = bodies.split(model.rows) if is_unsplit else model.rows
            flattened = hierarchy.flatten_singular(parts)
            converted = conversion.convert(flattened, scale=scale, solid=solid, split=split)
        except ValueError as error:
            raise cannot_load(label, error) from None
        start = len(rows)
        rows += [
            row if row.parent is None else row._replace(parent=start + row.parent)
            for row in converted
        ]
    stated = [(label, _known_units(model)) for label, model in models]
    by_field = zip(*(model.provenance for _, model in models), strict=True)
    provenance = Provenance(*(tuple(dict.fromkeys(itertools.chain(*each))) for each in by_field))
    return Scene._from_rows(
        conversion.numbered(rows), units or common_units(stated), provenance
    ), stated


def losses_of(scene: Scene) -> list[str]:
    """Give a sentence for each kind of thing that was in a scene's files and did not load."""
    named = sentences_naming((name, part._metadata.losses) for name, part in scene._objects.items())
    return [*scene._provenance.warnings, *disagreements(scene._provenance.georeferences), *named]


def _warn_of_losses(scene: Scene) -> None:
    for sentence in losses_of(scene):
        warnings.warn(sentence, LoadWarning, stacklevel=3)


def load_mesh(
    source: Source | Iterable[Source],
    *,
    file_type: str | None = None,
    units: str | None = None,
    solid: bool | None = None,
    split: Split = "adaptive",
    deflection: float | str | None = None,
) -> Mesh:
    """Read everything in a file as one mesh, in world space.

    This is ``load_scene(...).merged()``, with the same parameters and errors.

    Examples
    --------
    >>> import trimesh
    >>> import octcollide as oc
    >>> block = trimesh.creation.box(extents=[2, 2, 2])
    >>> block.units = "inches"
    >>> oc.load_mesh(block, units="mm").bounds[1]
    array([25.4, 25.4, 25.4])
    """
    scene, _ = load_with_units(
        source, file_type=file_type, units=units, solid=solid, split=split, deflection=deflection
    )
    _warn_of_losses(scene)
    try:
        return scene.merged()
    except ValueError as error:  # Matrices that are each in range may multiply to one that is not.
        raise cannot_load(f"{source} as one mesh", error) from None


def _listed(source: Any) -> dict[str, object]:
    """Give the sources, each under the name that a message should call it by."""
    is_single = (
        isinstance(source, str | bytes | bytearray | np.ndarray | Scene)
        or hasattr(source, "read")
        or is_geometry(source)
        or foreign.advice(source)
        or cad.is_cad_object(source)
        or not hasattr(source, "__iter__")
    )
    if is_single:
        return {"source": source}
    if listed := {f"source[{i}]": one for i, one in enumerate(source)}:
        return listed
    raise LoadError("source is empty; it must hold at least one path.")


def _read(
    source: Any, name: str, file_type: str | None, options: Options
) -> list[tuple[str, Model]]:
    """Give the models in a source, each with what to call it in a message."""
    if isinstance(source, str | os.PathLike) or hasattr(source, "read"):
        models = _read_files(read_file(source, file_type), options)
    elif cad.is_cad_object(source):
        models = [(name, cad.read_object(source, name, options))]
    elif conversion.is_trimesh_scene(source):
        models = [(name, Model.of_scene(source))]
    elif is_geometry(source):
        row = Row(_name_of(source), None, foreign.read(source), IDENTITY)
        models = [(name, Model.of_rows([row]))]
    elif advice := foreign.advice(source):
        raise TypeError(f"{name} is of type {type(source).__name__}, which is no mesh. {advice}")
    else:
        hint = " Wrap it in io.BytesIO." if isinstance(source, bytes | bytearray) else ""
        raise TypeError(
            f"{name} is of type {type(source).__name__}; it must be a path, a binary file object "
            f"or a trimesh object.{hint}"
        )
    for label, model in models:
        if not any(row.mesh is not None and _has_faces(row.mesh) for row in model.rows):
            raise cannot_load(
                label,
                "no triangles were found in it. It may be damaged, or hold only points or lines; "
                "export it again as triangles. For a point cloud, read its points with another "
                "library, such as trimesh.load(path).vertices, and pass them to Mesh.from_points.",
            )
    return models


def _read_files(file: File, options: Options) -> list[tuple[str, Model]]:
    """Read a file, or each model file of an archive."""
    models, objects = [], 0
    unpacker = archives.Unpacker(formats.TYPES)
    for member in unpacker.files(file):
        model = formats.read(dataclasses.replace(member, options=options))
        sources = (("" if member.path is None else member.path.name, model.up),)
        model = model._replace(provenance=model.provenance._replace(sources=sources))
        models.append((member.label, archives.placed(model, member)))
        objects += len(model.rows)
        try:
            limits.check_objects(objects)
        except ValueError as error:
            raise cannot_load(file.label, error) from None
    label, last = models[-1]
    return [*models[:-1], (label, unpacker.noted(last))]


def _has_faces(mesh: MeshLike) -> bool:
    return len(mesh.vertices if mesh.faces is None else mesh.faces) > 0


def _name_of(mesh: object) -> str:
    """Give a trimesh object's own name, or else the stem of the file that it came from."""
    file_name = getattr(getattr(mesh, "source", None), "file_name", None)
    name = (getattr(mesh, "metadata", None) or {}).get("name")
    if name and name != file_name:
        return str(name)
    return PurePath(file_name).stem if file_name else NAMELESS


def _scale(model: Model, units: str | None) -> float:
    if units is None or not model.units:
        return 1.0
    factors = {factor(stated, units) for stated in sorted(model.units)}
    if len(factors) > 1:
        raise ValueError(f"its meshes state different units: {', '.join(sorted(model.units))}.")
    return factors.pop()


def common_units(stated: StatedUnits) -> str | None:
    """Give the unit that all sources state, or None if one states none. They must agree."""
    witnesses = {units: label for label, units in stated if units is not None}
    if len(witnesses) > 1:
        found = " and ".join(f"{label} is in {units}" for units, label in witnesses.items())
        raise cannot_load(
            "the files together",
            f"{found}. Choose one with units=.",
            on_command_line=f"{found}. Choose one with --units.",
        )
    return stated[0][1] if all(units is not None for _, units in stated) else None


def _known_units(model: Model) -> str | None:
    try:
        known = {canonical(units) for units in model.units}
    except ValueError:
        return None
    return known.pop() if len(known) == 1 else None
