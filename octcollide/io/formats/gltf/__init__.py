"""glTF 2.0, as text and as GLB."""

from octcollide.io.formats.gltf.nodes import read

__all__ = ["read"]
