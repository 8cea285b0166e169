"""3MF, with the production extension and slicers' projects."""

from octcollide.io.formats.threemf.build import read

__all__ = ["read"]
