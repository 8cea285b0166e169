"""A report's HTML page. Only the 3D view on it needs k3d and Matplotlib."""

from octcollide.view.page.rendering import render

__all__ = ["render"]
