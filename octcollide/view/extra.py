"""The libraries that only pictures need."""

import importlib
from typing import Any

# The extra `view` of pyproject.toml, spelt out so that it works without a clone.
INSTALL_COMMAND = 'pip install "k3d>=3.2,<3.3" "matplotlib>=3.8"'


def require(module: str) -> Any:
    """Import a module of the extra `view`, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        library = module.partition(".")[0]
        raise ImportError(f"Pictures need {library}: {INSTALL_COMMAND}") from error
