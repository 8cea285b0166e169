"""Reading meshes and scenes from files."""

from octcollide.errors import LoadError
from octcollide.io.loading import load_mesh, load_scene

__all__ = ["LoadError", "load_mesh", "load_scene"]
