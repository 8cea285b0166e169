"""What a check knows of its targets besides their shapes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from octcollide.scene.georeferences import Georeference, disagreements
from octcollide.scene.graph import subtrees
from octcollide.scene.metadata import NO_METADATA, Metadata, sentences_naming
from octcollide.scene.objects import Scene, SceneObject

if TYPE_CHECKING:
    from octcollide.scene.targets import Resolved


class Background(NamedTuple):
    metadata: list[Metadata]  # of each part, through all the targets
    warnings: tuple[str, ...]  # of what loading lost or left in doubt
    parents: frozenset[int]  # the parts that have descendants


def background_of(*targets: Resolved | None) -> Background:
    """Hold the graph's lock, from taking the targets' snapshots until this returns."""
    metadata: list[Metadata] = []
    warnings: list[str] = []
    flawed = []
    parents: list[int] = []
    georeferences: list[Georeference] = []
    for target in targets:
        if isinstance(target, Scene | SceneObject):
            scene = target if isinstance(target, Scene) else target._owner()
            nodes = scene._objects.values() if isinstance(target, Scene) else subtrees([target])
            parts = [node for node in nodes if node._mesh is not None]
            parents += [i for i, node in enumerate(parts, len(metadata)) if node._children]
            metadata += [node._metadata for node in parts]
            warnings += scene._provenance.warnings
            georeferences += scene._provenance.georeferences
            flawed += [node for node in nodes if node._metadata.losses or node._metadata.doubts]
        elif target is not None:
            metadata.append(NO_METADATA)
    warnings += disagreements(dict.fromkeys(georeferences))
    warnings += sentences_naming(
        (node._name, node._metadata.losses + node._metadata.doubts) for node in flawed
    )
    return Background(metadata, tuple(dict.fromkeys(warnings)), frozenset(parents))
