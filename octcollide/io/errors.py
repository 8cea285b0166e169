"""The error that loading raises."""


class LoadError(ValueError):
    """A file could not be read as triangles. The message names the file and the cause."""
