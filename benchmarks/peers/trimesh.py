"""trimesh's collision module, which runs on python-fcl."""

from typing import Any

import trimesh


def version() -> str:
    return f"trimesh {trimesh.__version__}"


def contacts(scene: trimesh.Scene) -> Any:
    """Build the trees of a scene, and list its contacts with their depths."""
    manager, _ = trimesh.collision.scene_to_collision(scene)  # type: ignore[no-untyped-call]
    return manager.in_collision_internal(return_data=True)[1]
