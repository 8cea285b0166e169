"""The errors that readers raise, and their messages."""

from octcollide.errors import LoadError


class ContentError(ValueError):
    """What is wrong inside a file, in words that can follow "Cannot load 'name': "."""


def cannot_load(label: str, cause: object) -> LoadError:
    return LoadError(f"Cannot load {label}: {cause}")


def cut_short(claim: str, found: str) -> ContentError:
    return ContentError(
        f"its header promises {claim}, but {found}. It was cut short, or its header is wrong: "
        "copy or export it again."
    )
