"""The model files within ZIP and tar archives and compressed files."""

from __future__ import annotations

import importlib
import io
import posixpath
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from octcollide._base.wording import some_of
from octcollide.errors import LoadError
from octcollide.io import limits, manifests, sidecars
from octcollide.io.errors import ContentError, cannot_load
from octcollide.io.file import File, refuse_placeholder
from octcollide.io.package import Package, normal
from octcollide.matrices import IDENTITY

if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from octcollide.io.model import Model
    from octcollide.matrices import Floats

# The standard module for each kind of compression.
_COMPRESSORS = {"bz2": "bz2", "gz": "gzip", "tgz": "gzip", "xz": "lzma"}
TYPES = ("zip", "ifczip", "kmz", "zae", "tar", *_COMPRESSORS)
_MANIFESTS = {"kmz": manifests.read_kmz, "zae": manifests.read_zae}


@dataclass(frozen=True, kw_only=True)
class Member(File):
    """A file of an archive. `path` is its path in there."""

    archive: str
    contents: Package | dict[str, bytes] = field(repr=False)
    used: set[str] = field(repr=False)  # the archive's files that its models have referred to
    matrix: Floats = field(repr=False)  # where the archive places it

    @property
    def label(self) -> str:
        return f"'{self.path}' in {self.archive}"

    def neighbour(self, name: str) -> bytes:
        path = normal(posixpath.join(Path(self.path or "").parent.as_posix(), name))
        if path not in self.contents:
            raise FileNotFoundError(name)
        self.used.add(self.contents.name_of(path) if isinstance(self.contents, Package) else path)
        return self.contents[path]


def placed(model: Model, file: File) -> Model:
    """Put a file's model where its archive says."""
    if not isinstance(file, Member) or file.matrix is IDENTITY:
        return model
    return model._replace(
        rows=[
            row._replace(matrix=file.matrix @ row.matrix) if row.parent is None else row
            for row in model.rows
        ]
    )


class Unpacker:
    """Unpacks an archive, counting nested archives against the same limits."""

    def __init__(self, types: Collection[str]) -> None:
        self._types = types
        self._warnings: list[str] = []
        self._left_out: list[str] = []
        self._members = self._size = 0

    def noted(self, model: Model) -> Model:
        """Add what was passed over in all the files so far."""
        own = model.provenance
        return model._replace(
            provenance=own._replace(
                warnings=(*own.warnings, *self._warnings), left_out=(*own.left_out, *self._left_out)
            )
        )

    def files(self, file: File, depth: int = 0) -> Iterator[File]:
        """Give the model files in an archive, in its order. Any other file gives itself.

        Each must be read before the next is asked for, since it may account for other files.
        """
        inner_type, _, outer_type = file.type.rpartition(".")
        if outer_type not in TYPES:
            yield file
            return
        try:
            refuse_placeholder(file.data)
            if depth == limits.MAX_NESTED_ARCHIVES:
                raise ContentError(f"archives are nested deeper than the limit of {depth}.")
            if outer_type in _COMPRESSORS:
                yield from self.files(self._inflated(file, outer_type, inner_type), depth + 1)
            else:
                for member in self._members_of(file, outer_type):
                    yield from self.files(member, depth + 1)
        except (LoadError, MemoryError):
            raise
        except Exception as error:  # Each decompressor has errors of its own.
            cause = f"it is damaged or cut short ({error})."
            cause = str(error) if isinstance(error, ContentError) else cause
            raise cannot_load(file.label, cause) from error

    def _admit(self, members: int, size: int) -> None:
        self._members += members
        self._size += size
        limits.check_archive(self._members, self._size)

    def _inflated(self, file: File, outer_type: str, inner_type: str) -> File:
        with importlib.import_module(_COMPRESSORS[outer_type]).open(io.BytesIO(file.data)) as body:
            # Such a file does not state its size, so it is measured before anything is kept.
            while piece := body.read(2**20):
                self._admit(0, len(piece))
            body.seek(0)
            data = body.read()
        path = file.path
        if path is not None and path.suffix.lower() == f".{outer_type}":
            path = path.with_suffix("")
        if outer_type == "tgz":
            inner_type = "tar"
        elif not inner_type and path is not None:
            inner_type = path.suffix.lower().removeprefix(".")
        return _Decompressed(data, inner_type, path, packed=file)

    def _members_of(self, file: File, kind: str) -> Iterator[Member]:
        contents: Package | dict[str, bytes]
        if kind == "tar":
            contents = self._untarred(file.data)
            names = list(contents)
        else:
            contents = Package(file.data)
            names = contents.names
            self._admit(len(names), contents.size)
        used: set[str] = set()

        def member(name: str, matrix: Floats = IDENTITY) -> Member:
            path = Path(name)
            return Member(
                contents[name],
                path.suffix.lower()[1:],
                path,
                archive=file.label,
                contents=contents,
                used=used,
                matrix=matrix,
            )

        names = [name for name in names if _may_be_model(name, contents)]
        if (
            isinstance(contents, Package)
            and kind in _MANIFESTS
            and (manifest := _MANIFESTS[kind](contents))
        ):
            self._note_manifest(file, manifest, names, is_complete=kind == "zae")
            for place, (name, matrix) in enumerate(manifest.placements):
                shown = member(name, matrix)
                self._admit(0, len(shown.data) if place else 0)  # A file may be placed many times.
                yield shown
            return

        wanted = [name for name in names if self._is_wanted(PurePosixPath(name))]
        unread = [name for name in names if not self._is_wanted(PurePosixPath(name))]
        if not wanted:
            others = f", only {some_of([repr(name) for name in unread])}" if unread else ""
            raise ContentError(f"it holds no file of the types {', '.join(self._types)}{others}.")
        # A glTF file's buffers may have any name, and are only known once it is read.
        has_buffers = any(_kind(PurePosixPath(name)) in ("glb", "gltf") for name in wanted)
        if not has_buffers:
            self._pass_over(file, unread, wanted)
        yield from map(member, wanted)
        if has_buffers:
            used.update(name for name in unread if name.lower().endswith(".bin"))  # Of animations.
            self._pass_over(file, [name for name in unread if name not in used], wanted)

    def _note_manifest(
        self, file: File, manifest: manifests.Manifest, names: list[str], *, is_complete: bool
    ) -> None:
        """If the manifest `is_complete`, the files that it does not name are only libraries."""
        shown = {manifest.name, *(name for name, _ in manifest.placements)}
        if others := [repr(name) for name in names if name not in shown]:
            sentence = (
                f"Not placed by {manifest.name!r} in {file.label}, and so not loaded: "
                f"{some_of(others)}."
            )
            (self._left_out if is_complete else self._warnings).append(sentence)
        if any(manifest.location):
            self._warnings.append(
                f"The place on Earth of {file.label} is taken as the origin: longitude, latitude "
                f"and altitude {manifest.location}."
            )

    def _pass_over(self, file: File, unread: list[str], wanted: list[str]) -> None:
        """Refuse what may be a model, unless it is named as another form of one that is read."""
        stems = {_bare(name) for name in wanted if _kind(PurePosixPath(name)) in self._types}
        for name in unread:
            bare = _bare(name)
            # Sites that share models keep the original in a folder "source".
            beside = bare.parent.parent / bare.name if bare.parent.name == "source" else bare
            if bare not in stems and beside not in stems:
                raise ContentError(
                    f"it holds {name!r}, which may be a model of a type that is not read. Unpack "
                    "it, and pass a list of the files that you need."
                )
        if unread:
            self._warnings.append(
                f"Not read in {file.label}, but taken for copies of the models of the same name: "
                f"{some_of([repr(name) for name in unread])}."
            )

    def _is_wanted(self, path: PurePosixPath) -> bool:
        return _kind(path) in self._types or _kind(path) in TYPES

    def _untarred(self, data: bytes) -> dict[str, bytes]:
        import tarfile

        contents = {}
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for entry in archive:
                self._admit(1, entry.size if entry.issparse() else 0)
                is_link = entry.issym() or entry.islnk()
                if is_link and not self._is_wanted(PurePosixPath(entry.name)):
                    contents[normal(entry.name)] = b""
                elif body := archive.extractfile(entry):
                    content = contents[normal(entry.name)] = body.read()
                    self._admit(0, len(content) if is_link else 0)
            # tarfile takes a missing or damaged header for the end, which is a block of zeros.
            if data[archive.offset : archive.offset + 512] != bytes(512):
                raise ContentError("it is damaged or cut short.")
        return contents


def _uncompressed(path: PurePosixPath) -> PurePosixPath:
    """Give "arm.stl" for "arm.stl.gz"."""
    while (kind := path.suffix.lower()[1:]) in _COMPRESSORS and kind != "tgz":
        path = path.with_suffix("")
    return path


def _kind(path: PurePosixPath) -> str:
    return _uncompressed(path).suffix.lower()[1:]


def _bare(name: str) -> PurePosixPath:
    path = _uncompressed(PurePosixPath(name.lower()))
    return path.parent / path.stem


def _may_be_model(name: str, contents: Package | dict[str, bytes]) -> bool:
    path = _uncompressed(PurePosixPath(name))
    if sidecars.is_sidecar(path):
        return False
    if path.name.startswith("._") and sidecars.is_apple_double(contents[name]):
        return False
    return not sidecars.is_note(path) or sidecars.looks_like_a_model(contents[name])


@dataclass(frozen=True, kw_only=True)
class _Decompressed(File):
    """The content of a compressed file, which messages call by that file's name."""

    packed: File

    @property
    def label(self) -> str:
        return self.packed.label


def neighbour(file: File, name: str) -> bytes:
    """Read a file that `file` refers to, in the same archive, or in its folder or below."""
    while isinstance(file, _Decompressed):
        file = file.packed
    if isinstance(file, Member):
        return file.neighbour(name)
    if file.path is None:
        raise FileNotFoundError(f"{name}. Pass the path, so that it can be looked for.")
    relative = Path(posixpath.normpath(name.replace("\\", "/")))
    if relative.anchor or ".." in relative.parts:
        raise ContentError(f"it refers to {name!r}, outside its folder; keep the two together.")
    if not (file.path.parent / relative).is_file():
        raise FileNotFoundError(name)
    return (file.path.parent / relative).read_bytes()
