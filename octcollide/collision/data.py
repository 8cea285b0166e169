"""What a manager's queries give with ``return_data=True``."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence

    from octcollide.collision.contacts import Contact, Gap
    from octcollide.matrices import Floats


class ContactData:
    """One place where two objects meet. A manager's collision queries make these.

    Attributes
    ----------
    names : set
        The two objects. The mesh of `in_collision_single` is called ``"__external"``.

    Examples
    --------
    >>> import octcollide as oc
    >>> from octcollide.collision import CollisionManager
    >>> manager = CollisionManager()
    >>> _ = manager.add_object("block", oc.Mesh(*oc.shapes.box(0, 2)))
    >>> peg = oc.Mesh(*oc.shapes.box([1.75, 0.5, 0.5], [3, 1.5, 1.5]))
    >>> _, (contact, *_) = manager.in_collision_single(peg, return_data=True)
    >>> round(contact.depth, 6), contact.normal, float(contact.point[0])
    (0.25, array([1., 0., 0.]), 2.0)
    >>> contact.index("block") in (2, 3)  # the two faces at x = 2
    True
    """

    def __init__(self, names: Sequence[Hashable], contact: Contact) -> None:
        self.names = set(names)
        self._faces = dict(zip(names, (contact.b1, contact.b2), strict=True))
        self._contact = contact

    @property
    def normal(self) -> Floats:
        """A (3,) unit normal from the first object toward the second.

        For two convex solids it is the direction of the shortest move that frees the second.
        Otherwise it is the normal of one of the two faces.
        """
        return self._contact.normal

    @property
    def point(self) -> Floats:
        """A (3,) point that is in both objects."""
        return self._contact.pos

    @property
    def depth(self) -> float:
        """The length of that move for two convex solids, or else the depth by `penetration`."""
        return self._contact.penetration_depth

    def index(self, name: Hashable) -> int:
        """Give the face of the named object that makes this contact."""
        return self._faces[name]


class DistanceData:
    """Where two objects are nearest, or overlap most. A manager's distance queries make these.

    Attributes
    ----------
    names : set
        The two objects. The mesh of `min_distance_single` is called ``"__external"``.

    Examples
    --------
    >>> import octcollide as oc
    >>> from octcollide.collision import CollisionManager
    >>> manager, cube = CollisionManager(), oc.Mesh(*oc.shapes.box(0, 1))
    >>> _ = manager.add_object("cube", cube)
    >>> _, data = manager.min_distance_single(cube, oc.transform([3, 3, 2]), return_data=True)
    >>> data.distance, data.point("cube")
    (3.0, array([1., 1., 1.]))
    >>> [1, 1, 1] in cube.vertices[cube.faces[data.index("cube")]].tolist()
    True
    """

    def __init__(self, names: Sequence[Hashable], result: Gap) -> None:
        self.names = set(names)
        self._faces = dict(zip(names, (result.b1, result.b2), strict=True))
        self._points = dict(zip(names, result.nearest_points, strict=True))
        self._distance = result.min_distance

    @property
    def distance(self) -> float:
        """The gap between the two objects, or minus the depth of their overlap."""
        return self._distance

    def index(self, name: Hashable) -> int:
        """Give the face of the named object that its `point` lies on."""
        return self._faces[name]

    def point(self, name: Hashable) -> Floats:
        """Give the (3,) point of the named object's surface at which the distance is measured."""
        point: Floats = self._points[name]
        return point
