"""The errors that loading raises."""

from octcollide.errors import LoadError as LoadError


class ContentError(ValueError):
    """What is wrong inside a file, in words that can follow "Cannot load 'name': "."""


def cut_short(claim: str, found: str) -> ContentError:
    return ContentError(
        f"its header promises {claim}, but {found}. It was cut short, or its header is wrong: "
        "copy or export it again."
    )
