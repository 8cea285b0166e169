"""The HTML page of a report or a comparison. Only the view on it needs the extra."""

from octcollide.view.page.rendering import render

__all__ = ["render"]
