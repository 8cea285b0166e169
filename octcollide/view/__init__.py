"""Pictures of targets, results and reports. k3d and Matplotlib are imported on use."""

from octcollide.view.showing import View, show

__all__ = ["View", "show"]
