"""Imported first, so that a missing C core is not reported as a circular import."""

import importlib.util
import os

if importlib.util.find_spec("octcollide._core") is None:
    raise ImportError(
        f"octcollide was imported from {os.path.dirname(__file__)}, where its C core is not built "
        "for this Python. In a clone, run `pip install -e .` to build it there. If you have "
        "already run `pip install .`, start Python outside the clone, which hides that install.",
        name="octcollide._core",
    )
