"""Placed meshes as they stood at one moment: what queries, checks and pictures work from."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar

from octcollide import _core

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from octcollide.matrices import Floats
    from octcollide.mesh import Body, Mesh

# The pose number of something that does not move, and so holds at every pose.
STILL = -1

# A scene's names are strings, and a collision manager's may be anything hashable.
Name = TypeVar("Name", bound=Hashable)


class Part(NamedTuple, Generic[Name]):
    """One entry of a snapshot: a scene's has an `identity`, and a collision manager's a `body`."""

    name: Name
    mesh: Mesh
    matrix: Floats
    identity: object = None
    body: Body | None = None


class Snapshot(Generic[Name]):
    """Named meshes with their world matrices, in parallel lists that are never changed.

    `identities` maps a token for each scene object to its number. A selection shares its objects'
    tokens with the scene that it came from until either side changes them, which is how an object
    is recognised in both targets of a query. `bodies` is empty unless it was made from bodies.
    """

    __slots__ = ("_native", "bodies", "identities", "matrices", "meshes", "names")

    def __init__(
        self,
        names: list[Name],
        meshes: list[Mesh],
        matrices: list[Floats],
        native: _core.Target | None = None,
    ) -> None:
        self.names = names
        self.meshes = meshes
        self.matrices = matrices
        self.identities: dict[object, int] = {}
        self.bodies: Sequence[Body] = ()
        self._native = native

    @staticmethod
    def of_body(name: Name, body: Body) -> Snapshot[Name]:
        """Take a snapshot of one body, which shares that body's native target."""
        snapshot = Snapshot([name], [body._mesh], [body._matrix], body._native)
        snapshot.bodies = (body,)
        return snapshot

    @staticmethod
    def of_bodies(named: Mapping[Name, Body]) -> Snapshot[Name]:
        bodies = list(named.values())
        meshes, matrices = [body._mesh for body in bodies], [body._matrix for body in bodies]
        snapshot = Snapshot(list(named), meshes, matrices)
        snapshot.bodies = bodies
        return snapshot

    def followed_by(self, other: Snapshot[Name]) -> Snapshot[Name]:
        """List the parts of both. A name may then occur twice."""
        return Snapshot(
            self.names + other.names, self.meshes + other.meshes, self.matrices + other.matrices
        )

    def subset(self, numbers: list[int]) -> Snapshot[Name]:
        """List some of the parts, which are numbered anew."""
        names, meshes, matrices = self.names, self.meshes, self.matrices
        return Snapshot(
            [names[i] for i in numbers],
            [meshes[i] for i in numbers],
            [matrices[i] for i in numbers],
        )

    @property
    def size(self) -> int:
        """How many numbers are in use."""
        return len(self.names)

    def part(self, number: int) -> Part[Name]:
        """Give one entry, which may lack its identity."""
        body = self.bodies[number] if self.bodies else None
        return Part(self.names[number], self.meshes[number], self.matrices[number], body=body)

    def number_of(self, identity: object) -> int | None:
        return self.identities.get(identity)

    def native(self) -> _core.Target:
        """Give the target that queries run on. Threads that race here build equal ones.

        Building it refuses stacks of unequal length, and matrices that are singular or out of
        range, as products of good matrices can be.
        """
        if self._native is None:
            cores = [mesh._core for mesh in self.meshes]
            self._native = _core.Target(cores, self.matrices, self.names)
        return self._native

    def checked(self) -> Self:
        """Raise whatever a query on these parts would."""
        self.native()
        return self

    @property
    def pose_count(self) -> int | None:
        """The length of the stacks, or None if nothing moves."""
        return self.native().pose_count

    def __reduce__(self) -> tuple[Any, ...]:
        # Only a job on its way to a worker is pickled, so this is no stored format.
        return Snapshot, (self.names, self.meshes, self.matrices)


def common_pose_count(*counts: tuple[str, int | None]) -> int | None:
    """Give the number of poses that several things share, or None if none of them moves.

    Each comes with what to call it in the error, and has a count of None if it stands still.
    """
    first_name, common = "", None
    for name, count in counts:
        if common is None:
            first_name, common = name, count
        elif count is not None and count != common:
            raise ValueError(
                f"{first_name} has {common} poses but {name} has {count}: stacks must be of equal "
                "length."
            )
    return common
