"""A collision manager's last snapshot, and what has changed since."""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide.scene.graph import lock
from octcollide.scene.revision import SIZE_RATIO, Changes, revise
from octcollide.scene.snapshot import Part, Snapshot

if TYPE_CHECKING:
    from collections.abc import Hashable, Mapping

    from octcollide.mesh import Body


class ChangeLog:
    """Numbers keep the order of the manager's dict, so ties go as in a new snapshot."""

    def __init__(self, bodies: Mapping[Hashable, Body]) -> None:
        self.snapshot: Snapshot[Hashable] = Snapshot.of_bodies(bodies)
        self.changes: Changes[Hashable] = {}
        # Each name is kept as it was first given, as a dict keeps 1 when it is then given 1.0.
        self._entries = {name: (number, name) for number, name in enumerate(bodies)}
        self._next_number = len(bodies)

    def note(self, name: Hashable, body: Body | None) -> bool:
        """Record an object's new body, or its removal. Tell whether the log is worth keeping."""
        if body is None:
            self.changes[self._entries.pop(name)[0]] = None
        else:
            number, name = self._entries.setdefault(name, (self._next_number, name))
            self._next_number = max(self._next_number, number + 1)
            self.changes[number] = Part(name, body._mesh, body._matrix, body=body)
        return SIZE_RATIO * len(self.changes) < self.snapshot.size

    def apply(self) -> bool:
        """Bring the snapshot up to date, or give False if a new one should be taken."""
        with lock:  # Several threads may make the first query after a change.
            revised = revise(self.snapshot, self.changes)
            if revised is not None:
                self.snapshot = revised
                self.changes = {}
        return revised is not None
