"""The package's own exceptions."""


class LoadError(ValueError):
    """A file could not be read as triangles or as a report. The message names it and the cause."""
