"""What two triangles share, without any rounding: one is clipped by half-spaces round the other.

Degenerate triangles are the segments or points that they are. Points are tuples of fractions.
"""

from fractions import Fraction
from itertools import combinations, product

_AXES = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]


def shared_corners(first, second):
    """Give points whose convex hull is what two triangles share; none if they do not meet."""
    (first, second), scale = _in_integers(first, second)
    return [tuple(Fraction(x, scale) for x in point) for point in _clip_by(first, second)]


def holds(triangle, point, slack):
    """Tell whether a triangle comes within `slack` of a point along every axis."""
    (triangle, (point, (slack,))), _ = _in_integers(triangle, [point, [slack]])
    for axis, sign in product(range(3), (1, -1)):
        direction = tuple(sign * x for x in _AXES[axis])
        triangle = _clip(triangle, direction, sign * point[axis] + slack)
    return bool(triangle)


def are_coplanar(first, second):
    (first, second), _ = _in_integers(first, second)
    spokes = [_minus(point, first[0]) for point in first[1:] + second]
    return not any(_dot(a, _cross(b, c)) for a, b, c in combinations(spokes, 3))


def longest_chord(points):
    """Measure in float64, as roots are not rational."""
    chords = [_minus(p, q) for p, q in combinations(points, 2)]
    return float(max((_dot(chord, chord) for chord in chords), default=0)) ** 0.5


def meet_unjoined(first, second):
    """Tell whether two faces share more than their common corners and the edges between those."""
    (first, second), _ = _in_integers(first, second)
    common, shared = list(set(first) & set(second)), _clip_by(first, second)
    if len(common) == 3:
        return any(_cross(_minus(first[1], first[0]), _minus(first[2], first[0])))
    if not common:
        return bool(shared)
    return not all(_clip_by([point], (common * 3)[:3]) for point in shared)


def _in_integers(*polygons):
    """Scale floats by one power of two, since integers are far quicker than fractions."""
    ratios = [[[float(x).as_integer_ratio() for x in p] for p in polygon] for polygon in polygons]
    scale = max(d for polygon in ratios for p in polygon for _, d in p)
    return [[tuple(n * (scale // d) for n, d in p) for p in polygon] for polygon in ratios], scale


def _clip_by(polygon, triangle):
    edges = [_minus(triangle[i - 1], triangle[i]) for i in range(3)]
    normal = _cross(edges[0], edges[1])
    if any(normal):
        directions = [normal, *(_cross(normal, edge) for edge in edges)]
    else:
        directions = [*_AXES, *(_cross(axis, max(edges, key=any)) for axis in _AXES)]
    for direction in directions:
        heights = [_dot(direction, corner) for corner in triangle]
        polygon = _clip(polygon, direction, max(heights))
        polygon = _clip(polygon, _minus((0, 0, 0), direction), -min(heights))
    return polygon


def _clip(polygon, direction, bound):
    """Keep the part with ``direction . x <= bound`` (Sutherland and Hodgman, 1974)."""
    excess = [_dot(direction, point) - bound for point in polygon]
    kept = []
    for i, point in enumerate(polygon):
        if excess[i - 1] < 0 < excess[i] or excess[i] < 0 < excess[i - 1]:
            t = Fraction(excess[i], excess[i] - excess[i - 1])
            kept.append(tuple(p + t * (q - p) for p, q in zip(point, polygon[i - 1], strict=True)))
        if excess[i] <= 0:
            kept.append(point)
    return list(dict.fromkeys(kept))


def _minus(a, b):
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a, b):
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
