"""Comparisons of answers that several suites hand to `timing.race`."""

import numpy as np
from numpy.typing import ArrayLike


def verdict_difference(ours: ArrayLike, theirs: ArrayLike) -> str | None:
    wrong = np.flatnonzero(np.asarray(ours, bool) != np.asarray(theirs, bool))
    return f"the verdicts differ at poses {wrong}" if len(wrong) else None


def distance_difference(ours: ArrayLike, theirs: ArrayLike, *, tolerance: float) -> str | None:
    """Describe the first of the distances that are more than `tolerance` apart, or NaN."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    wrong = np.flatnonzero(~(np.abs(ours - theirs) <= tolerance))
    if len(wrong):
        first = wrong[0]
        return (
            f"{len(wrong)} distances differ; number {first} is {ours[first]}, not {theirs[first]}"
        )
    return None
