"""Scenes: the graph of named objects, and what a query makes of it."""

from octcollide.scene.objects import Scene, SceneObject

__all__ = ["Scene", "SceneObject"]
