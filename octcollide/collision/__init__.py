"""A stand-in for ``trimesh.collision``, with the same calls and return types and no need of FCL."""

from octcollide.collision.data import ContactData, DistanceData
from octcollide.collision.manager import CollisionManager, scene_to_collision

__all__ = ["CollisionManager", "ContactData", "DistanceData", "scene_to_collision"]

# Pickles name this package, so that its modules are free to change.
CollisionManager.__module__ = __name__
ContactData.__module__ = __name__
DistanceData.__module__ = __name__
