"""The model files within ZIP and tar archives and compressed files."""

from __future__ import annotations

import importlib
import io
import posixpath
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from octcollide.errors import LoadError
from octcollide.io import limits
from octcollide.io.errors import ContentError, cannot_load
from octcollide.io.file import File, refuse_placeholder
from octcollide.io.package import Package, normal

if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

# The standard module for each kind of compression.
_COMPRESSORS = {"bz2": "bz2", "gz": "gzip", "tgz": "gzip", "xz": "lzma"}
TYPES = ("zip", "kmz", "zae", "tar", *_COMPRESSORS)
# Types of model that are not read. Skipping one would silently lose a part.
_OTHER_MODELS = (
    *(".3dm", ".3ds", ".amf", ".blend", ".brep", ".catpart", ".fbx", ".ifc", ".iges", ".igs"),
    *(".ipt", ".jt", ".sldprt", ".usd", ".usda", ".usdc", ".usdz", ".wrl", ".x3d", ".x_t"),
    ".xaml",
)


@dataclass(frozen=True, kw_only=True)
class Member(File):
    """A file of an archive. `path` is its path in there."""

    archive: str
    contents: Package | dict[str, bytes] = field(repr=False)

    @property
    def label(self) -> str:
        return f"'{self.path}' in {self.archive}"

    def neighbour(self, name: str) -> bytes:
        path = normal(posixpath.join(Path(self.path or "").parent.as_posix(), name))
        if path not in self.contents:
            raise FileNotFoundError(name)
        return self.contents[path]


def unpack(file: File, types: Collection[str]) -> Iterator[File]:
    """Give the files of `types` in an archive, in its order. Any other file gives itself."""
    return _Unpacker(types).files(file, 0)


class _Unpacker:
    """Unpacks an archive, counting nested archives against the same limits."""

    def __init__(self, types: Collection[str]) -> None:
        self._types = types
        self._members = self._size = 0

    def files(self, file: File, depth: int) -> Iterator[File]:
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
        wanted = [name for name in names if self._is_wanted(PurePosixPath(name))]
        if not wanted:
            raise ContentError(f"it holds no file of the types {', '.join(self._types)}.")
        _check_nothing_is_lost(names, wanted)
        for name in wanted:
            path = Path(name)
            yield Member(
                contents[name], path.suffix.lower()[1:], path, archive=file.label, contents=contents
            )

    def _is_wanted(self, path: PurePosixPath) -> bool:
        # macOS adds "._part.stl", which holds the attributes of "part.stl".
        if path.name.startswith("._"):
            return False
        kind = _uncompressed(path).suffix.lower()[1:]
        return kind in self._types or kind in TYPES

    def _untarred(self, data: bytes) -> dict[str, bytes]:
        import tarfile

        contents = {}
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for entry in archive:
                self._admit(1, entry.size if entry.issparse() else 0)
                is_link = entry.issym() or entry.islnk()
                if is_link and not self._is_wanted(PurePosixPath(entry.name)):
                    continue
                if body := archive.extractfile(entry):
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


def _check_nothing_is_lost(names: list[str], wanted: list[str]) -> None:
    """Refuse a model of an unsupported type, unless one with the same stem is read."""
    stems = {_uncompressed(PurePosixPath(name.lower())).stem for name in wanted}
    for name in names:
        path = _uncompressed(PurePosixPath(name.lower()))
        if path.suffix in _OTHER_MODELS and path.stem.removeprefix("._") not in stems:
            raise ContentError(
                f"it holds {name!r}, a model of a type that is not read. Unpack it, and pass a "
                "list of the files that you need."
            )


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
