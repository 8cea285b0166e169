"""The errors that readers raise, and their messages."""

from octcollide._base.content_error import ContentError
from octcollide.errors import LoadError

__all__ = ["ContentError", "cannot_load", "cut_short"]


def cannot_load(label: str, cause: object, *, on_command_line: str | None = None) -> LoadError:
    """`on_command_line` is the cause in other words, if `cause` names a function's argument."""
    error = LoadError(f"Cannot load {label}: {cause}")
    if on_command_line is not None:
        error._command_line_message = f"Cannot load {label}: {on_command_line}"
    return error


def cut_short(claim: str, found: str) -> ContentError:
    return ContentError(
        f"its header promises {claim}, but {found}. It was cut short, or its header is wrong: "
        "copy or export it again."
    )
