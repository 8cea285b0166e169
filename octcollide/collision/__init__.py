"""A stand-in for ``trimesh.collision``, with the same calls and return types and no need of FCL."""

from octcollide.collision.data import ContactData, DistanceData
from octcollide.collision.manager import CollisionManager, scene_to_collision

__all__ = ["CollisionManager", "ContactData", "DistanceData", "scene_to_collision"]
