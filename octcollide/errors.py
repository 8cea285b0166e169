"""Errors and warnings about what users have stored: files and pickles."""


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


class LoadWarning(UserWarning):
    """A file was read, but a part of it was left out or held still. The message names that part.

    Examples
    --------
    >>> import warnings
    >>> import octcollide as oc
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", oc.LoadWarning)  # refuse such files in this block
    """


def refuse_newer_pickle(opened: object, version: int, newest_known: int) -> None:
    if version > newest_known:
        raise ValueError(
            f"This {type(opened).__name__} was pickled in format {version}, and this release reads "
            f"up to format {newest_known}. Upgrade octcollide to open it."
        )
