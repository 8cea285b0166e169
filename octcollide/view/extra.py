"""The libraries that only pictures need."""

import importlib
from typing import Any


def require(module: str) -> Any:
    """Import a module of the extra `view`, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        library = module.partition(".")[0]
        raise ImportError(f'Pictures need {library}: pip install "octcollide[view]"') from error
