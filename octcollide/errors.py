"""Errors about what users have stored: files and pickles."""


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

    # The message for the command line, where the usual one names an argument of a function.
    _command_line_message: str | None = None


def refuse_newer_pickle(opened: object, version: int, newest_known: int) -> None:
    if version > newest_known:
        raise ValueError(
            f"This {type(opened).__name__} was pickled in format {version}, and this release reads "
            f"up to format {newest_known}. Upgrade octcollide to open it."
        )
