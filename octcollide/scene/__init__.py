"""Scenes: the graph of named objects, and what a query makes of it."""

from octcollide.scene.objects import Scene, SceneObject

__all__ = ["Scene", "SceneObject"]

# Pickles name this package, so that its modules are free to change.
Scene.__module__ = __name__
SceneObject.__module__ = __name__
