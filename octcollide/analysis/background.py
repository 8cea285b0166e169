"""What a check knows of its targets besides their shapes."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, NamedTuple

from octcollide._base.sources import Axis, SourceFile, up_axis
from octcollide.scene.georeferences import Georeference, disagreements
from octcollide.scene.graph import subtrees
from octcollide.scene.metadata import NO_METADATA, Metadata, sentences_naming
from octcollide.scene.objects import Scene, SceneObject
from octcollide.scene.sources import sources_of

if TYPE_CHECKING:
    from collections.abc import Collection

    from octcollide.scene.targets import Resolved


class Hierarchy(NamedTuple):
    """A target's tree, by the names of its objects. One that is no scene has a nameless part."""

    parts: list[str]
    parents: dict[str, str]  # of each object that is not at the top


class Background(NamedTuple):
    metadata: list[Metadata]  # of each part, through all the targets
    warnings: tuple[str, ...]  # of what loading lost or left in doubt
    parents: frozenset[int]  # the parts whose names stand for descendants too
    sources: tuple[tuple[SourceFile, ...], ...]  # of each target
    hierarchies: tuple[Hierarchy, ...]  # the same
    up: Axis


def background_of(*targets: Resolved | None) -> Background:
    """Hold the graph's lock, from taking the targets' snapshots until this returns."""
    metadata: list[Metadata] = []
    warnings: list[str] = []
    flawed = []
    hierarchies = []
    georeferences: list[Georeference] = []
    for target in targets:
        if isinstance(target, Scene | SceneObject):
            scene = target if isinstance(target, Scene) else target._owner()
            nodes = scene._objects.values() if isinstance(target, Scene) else subtrees([target])
            metadata += [node._metadata for node in nodes if node._mesh is not None]
            warnings += scene._provenance.warnings
            georeferences += scene._provenance.georeferences
            flawed += [node for node in nodes if node._metadata.losses or node._metadata.doubts]
            hierarchies.append(_hierarchy(nodes, scene))
        elif target is not None:
            metadata.append(NO_METADATA)
            hierarchies.append(Hierarchy([""], {}))
    warnings += disagreements(dict.fromkeys(georeferences))
    warnings += sentences_naming(
        (node._name, node._metadata.losses + node._metadata.doubts) for node in flawed
    )
    sources = tuple(sources_of(target) for target in targets if target is not None)
    up = up_axis(itertools.chain(*sources))
    with_children = {name for each in hierarchies for name in each.parents.values()}
    names = (name for each in hierarchies for name in each.parts)
    return Background(
        metadata,
        tuple(dict.fromkeys(warnings)),
        frozenset(part for part, name in enumerate(names) if name in with_children),
        sources,
        tuple(hierarchies),
        up,
    )


def _hierarchy(nodes: Collection[SceneObject], scene: Scene) -> Hierarchy:
    return Hierarchy(
        [node._name for node in nodes if node._mesh is not None],
        {
            node._name: node._parent._name
            for node in nodes
            if node._parent is not None and node._parent is not scene._root
        },
    )
