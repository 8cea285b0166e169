"""The error for faulty geometry, whether it came from a file or from another library."""


class ContentError(ValueError):
    """What is wrong inside a source, in words that can follow "Cannot load 'name': "."""
