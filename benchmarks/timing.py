"""Racing several ways of doing one job: answers first, then the best of interleaved turns."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

OURS = "octcollide"

# One run of a job: it returns the seconds that it took, and its answer.
Side: TypeAlias = Callable[[], tuple[float, Any]]
# Given our answer and a peer's, it says what is wrong, or returns None if the two agree.
Difference: TypeAlias = Callable[[Any, Any], str | None]

# A short job is repeated until its turn has lasted this long, so that it is not measured only
# on caches that the side before it has emptied.
_TURN_SECONDS = 0.01


@dataclass(frozen=True)
class Effort:
    """How much to measure."""

    rounds: int
    batch_divisor: int
    large_meshes: bool

    def batch(self, full_size: int) -> int:
        return max(1, full_size // self.batch_divisor)


FULL = Effort(rounds=4, batch_divisor=1, large_meshes=True)
QUICK = Effort(rounds=2, batch_divisor=8, large_meshes=False)


class DisagreementError(Exception):
    """Two sides gave different answers, so their times mean nothing."""


@dataclass(frozen=True)
class Result:
    """The best time, in seconds, of ours and of each other side. The fastest is the peer."""

    ours: float
    others: Mapping[str, float]

    @property
    def peer_name(self) -> str:
        return min(self.others, key=self.others.__getitem__)

    @property
    def peer(self) -> float:
        return self.others[self.peer_name]

    @property
    def speedup(self) -> float:
        return self.peer / self.ours

    def against(self, sides: Collection[str]) -> "Result":
        """The result with the named sides alone, or with all if none is named."""
        return Result(self.ours, {name: self.others[name] for name in sides or self.others})

    def per(self, items: int) -> "Result":
        """The result with each time divided among `items`."""
        return Result(self.ours / items, {name: best / items for name, best in self.others.items()})


def timed(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Side:
    """Make a side of a call in this process. Freeing its answer is not timed."""

    def side() -> tuple[float, Any]:
        start = time.perf_counter()
        answer = function(*args, **kwargs)
        return time.perf_counter() - start, answer

    return side


def race(
    case: str,
    ours: Side,
    peers: Mapping[str, Side],
    *,
    difference: Difference | Mapping[str, Difference],
    rounds: int,
) -> Result:
    """Time ours against the peers.

    `difference` is one check for all the peers, or one for each by name.
    The round that fetches the answers is the first of `rounds`, and warms each side up.
    """
    best = {}
    best[OURS], our_answer = ours()
    for name, peer in peers.items():
        best[name], their_answer = peer()
        check = difference[name] if isinstance(difference, Mapping) else difference
        if problem := check(our_answer, their_answer):
            raise DisagreementError(f"{case}, against {name}: {problem}")
    for _ in range(rounds - 1):
        for name, side in {OURS: ours, **peers}.items():
            best[name] = min(best[name], _best_of_turn(side))
    return Result(best.pop(OURS), best)


def best_time(case: str, side: Side, problem: Callable[[Any], str | None], rounds: int) -> float:
    """Time a side that has no peer. `problem(answer)` says what is wrong, or returns None."""
    seconds, answer = side()
    if wrong := problem(answer):
        raise DisagreementError(f"{case}: {wrong}")
    return min([seconds, *(_best_of_turn(side) for _ in range(rounds - 1))])


def _best_of_turn(side: Side) -> float:
    end = time.perf_counter() + _TURN_SECONDS
    best = side()[0]
    while time.perf_counter() < end:
        best = min(best, side()[0])
    return best
