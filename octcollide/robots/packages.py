"""Finding ROS packages, and the files that a URDF names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias
from urllib.parse import unquote

from octcollide.io import markup
from octcollide.io.errors import ContentError
from octcollide.io.file import PathName

Packages: TypeAlias = Mapping[str, PathName] | Iterable[PathName] | PathName | None


class Finder:
    """Looks in `packages`, then in the URDF's ancestors, then where the environment says."""

    def __init__(self, urdf: Path, packages: Packages) -> None:
        self._folder = _absolute(urdf).parent
        self._ancestors = list(dict.fromkeys([*_absolute(urdf).parents, *urdf.resolve().parents]))
        self._named: dict[str, Path] = {}
        self._given: list[Path] = []
        self._found: dict[str, Path] = {}
        if isinstance(packages, Mapping):
            self._named = {name: _given_folder(folder) for name, folder in packages.items()}
        elif isinstance(packages, str | os.PathLike):
            self._given = [_given_folder(packages)]
        elif isinstance(packages, Iterable):
            self._given = [_given_folder(folder) for folder in packages]
        elif packages is not None:
            raise TypeError(
                f"packages is {packages!r}; it must map names to folders, or be a list of folders."
            )

    def file(self, address: str) -> Path:
        """Give the file that a mesh's `filename` stands for."""
        scheme, separator, rest = address.strip().replace("\\", "/").rpartition("://")
        if scheme in ("package", "model"):
            name, _, rest = rest.lstrip("/").partition("/")
            folder = self.package(name)
            rest = rest.lstrip("/")
        elif scheme == "file" or not separator:
            folder = self._folder
            # On Windows, the drive of file:///C:/part.stl follows a slash.
            rest = rest[1:] if Path(rest[1:]).drive else rest
        else:
            raise ContentError(
                f"the mesh {address!r} is not a path, file:// or package://. Nothing is downloaded."
            )
        for path in (folder / rest, folder / unquote(rest)):
            if os.path.isfile(path):
                return path
        raise ContentError(f"the mesh {address!r} is missing: there is no file '{folder / rest}'.")

    def package(self, name: str) -> Path:
        if name not in self._found:
            folder = next(self._candidates(name), None)
            if folder is None:
                raise ContentError(
                    f"the package {name!r} was not found. Give its folder with "
                    f"packages={{{name!r}: folder}}, or --package on the command line."
                )
            self._found[name] = folder
        return self._found[name]

    def _candidates(self, name: str) -> Iterator[Path]:
        if name in self._named:
            yield self._named[name]
        for folder in self._given:
            yield from _at_or_in(folder, name)
            yield from _below(folder, name)
        for folder in self._ancestors:
            yield from _at_or_in(folder, name)
        for folder in _environment("ROS_PACKAGE_PATH"):
            yield from _at_or_in(folder, name)
            yield from _below(folder, name)
        for prefix in _environment("AMENT_PREFIX_PATH"):
            yield from _at_or_in(prefix / "share", name)


def _absolute(path: PathName) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def _given_folder(folder: PathName) -> Path:
    path = _absolute(folder)
    if not path.is_dir():
        raise FileNotFoundError(f"packages has '{folder}', which is not a folder.")
    return path


def _environment(variable: str) -> list[Path]:
    return [_absolute(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _at_or_in(folder: Path, name: str) -> Iterator[Path]:
    """A repository often holds a package of its own name, so the inner folder comes first."""
    if _stated_name(folder) == name:
        yield folder
    if os.path.isdir(folder / name):
        yield folder / name
    if folder.name == name:
        yield folder


def _below(root: Path, name: str) -> Iterator[Path]:
    """Search a workspace as ROS does: at any depth, but not within a package."""
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = sorted(one for one in subfolders if not one.startswith("."))
        if "package.xml" in files:
            subfolders.clear()
            if _stated_name(Path(folder)) == name:
                yield Path(folder)


def _stated_name(folder: Path) -> str | None:
    try:
        manifest = markup.parse_xml((folder / "package.xml").read_bytes())
    except (OSError, ContentError):
        return None
    return str(manifest.findtext("name", "")).strip()
