"""The package's own exceptions."""


class LoadError(ValueError):
    """A file could not be read as triangles or as a report. The message names it and the cause.

    Examples
    --------
    >>> import octcollide as oc
    >>> import io
    >>> try:
    ...     oc.load_mesh(io.BytesIO(b""), file_type="stl")
    ... except oc.LoadError as error:
    ...     print(error)
    Cannot load the file object: it is empty. Copy or export it again.
    """
