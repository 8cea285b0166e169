"""STEP, IGES and the shapes of CAD libraries, which OpenCASCADE turns into triangles."""

from octcollide.io.formats.cad.objects import is_cad_object, read_object
from octcollide.io.formats.cad.readers import read_compressed_step, read_iges, read_step

__all__ = ["is_cad_object", "read_compressed_step", "read_iges", "read_object", "read_step"]
