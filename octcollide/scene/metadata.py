"""What is known of objects and scenes besides their shapes: ids, tags, and what loading lost."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from octcollide._base.name_index import NameIndex
from octcollide._base.names import no_match, suggestion
from octcollide._base.sources import SourceFile
from octcollide._base.wording import some_of
from octcollide.scene.georeferences import Georeference

Tags: TypeAlias = Mapping[str, str | tuple[str, ...]]

_MOST_NAMED = 8
_NO_TAGS: Tags = {}  # A read-only view of it would not pickle.

Tagged = TypeVar("Tagged")


class Metadata(NamedTuple):
    """Of one object. Scenes pickle it as a tuple, so new fields go last.

    A loss or a doubt is the start of a sentence, which a colon and the objects' names complete.
    Both become warnings of a report, and a loss is a `LoadWarning` too.
    """

    id: str | None = None
    tags: Tags = _NO_TAGS
    former_name: str | None = None  # the name that 0.1.0 gave it, which look-ups still find
    losses: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


class Provenance(NamedTuple):
    """Of the files that a scene came from. Scenes pickle it as a tuple, so new fields go last."""

    warnings: tuple[str, ...] = ()  # sentences, each a `LoadWarning` and a warning of a report
    left_out: tuple[str, ...] = ()  # sentences on what is never loaded, such as a building's spaces
    drawn_in: tuple[str, ...] = ()  # the declared units, where a reader converts from them
    georeferences: tuple[Georeference, ...] = ()  # of each building model
    sources: tuple[SourceFile, ...] = ()


NO_METADATA = Metadata()


def checked_metadata(id: object, tags: object) -> Metadata:
    if id is None and tags is None:
        return NO_METADATA
    if id is not None and not isinstance(id, str):
        raise TypeError(f"id is {id!r}; it must be a string.")
    if not isinstance(tags, Mapping | None):
        raise TypeError(f"tags is {tags!r}; it must be a mapping such as {{'class': 'bolt'}}.")
    checked: dict[str, str | tuple[str, ...]] = {}
    for key, value in (tags or {}).items():
        values = value if isinstance(value, tuple | list) else [value]
        if not all(isinstance(text, str) for text in (key, *values)):
            raise TypeError(
                f"tags has {key!r}: {value!r}; it must map strings to a string or a tuple of them."
            )
        checked[str(key)] = str(value) if isinstance(value, str) else tuple(map(str, values))
    return Metadata(None if id is None else str(id), checked)


def sentences_naming(starts_by_name: Iterable[tuple[str, tuple[str, ...]]]) -> list[str]:
    """Complete each loss or doubt, once, with the names of the objects that have it."""
    names: dict[str, list[str]] = {}
    for name, starts in starts_by_name:
        for start in starts:
            names.setdefault(start, []).append(name)
    return [f"{start}: {some_of(found, _MOST_NAMED)}." for start, found in names.items()]


class MetadataIndex(Generic[Tagged]):
    """Finds objects by a former name, or by a pattern such as ``class=IfcWall*``.

    An object's id counts as its tag ``id``, unless it has such a tag.
    """

    def __init__(self, objects: Iterable[tuple[Tagged, Metadata]]) -> None:
        self.by_former_name: dict[str, list[Tagged]] = {}
        self._by_tag: dict[str, dict[str, list[Tagged]]] = {}
        for each, metadata in objects:
            if metadata.former_name is not None:
                self.by_former_name.setdefault(metadata.former_name, []).append(each)
            tags = metadata.tags if metadata.id is None else {"id": metadata.id, **metadata.tags}
            for key, values in tags.items():
                by_value = self._by_tag.setdefault(key, {})
                for value in (values,) if isinstance(values, str) else values:
                    by_value.setdefault(value, []).append(each)
        self._former_names = NameIndex(self.by_former_name)
        self._values = {key: NameIndex(by_value) for key, by_value in self._by_tag.items()}

    def matching(self, pattern: str) -> list[Tagged]:
        """For a pattern that matches no name."""
        key, has_value, value = pattern.partition("=")
        if has_value and key in self._by_tag:
            by_text, texts = self._by_tag[key], self._values[key].matching(value)
        else:
            by_text, texts = self.by_former_name, self._former_names.matching(pattern)
        return [each for text in texts for each in by_text[text]]

    def no_match(self, pattern: object, names: Collection[str], argument: str) -> Exception:
        """Give the error for a pattern that matches nothing here, and none of `names`."""
        key, has_value, value = pattern.partition("=") if isinstance(pattern, str) else ("", "", "")
        if not has_value or key not in self._by_tag:
            return no_match(pattern, names, argument)
        advice = suggestion(value, self._by_tag[key], f"tag {key!r}")
        return ValueError(f"{argument} {pattern!r} matches no object. {advice}")
