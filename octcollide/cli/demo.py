"""``octcollide demo``: both collision methods and the clash report, at work on generated shapes."""

from __future__ import annotations

import textwrap
import time
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import octcollide as oc
from octcollide import samples, shapes
from octcollide.cli.output import PASSED, show

if TYPE_CHECKING:
    import argparse
    from collections.abc import Iterator

    from numpy.typing import NDArray

    from octcollide.matrices import Floats

RING_RADIUS = 1.0
RING_BODY_RADIUS = 0.25
PASSING_BALL_RADIUS = 0.5
PASSING_BALL_Y = 1.5

FALLING_BALL_RADIUS = 0.2
GRAVITY = 9.81
FRAME_SECONDS = 1 / 60
DRAG = 0.9  # The share of its speed that a ball keeps in a frame in which it touches the level.
# Push-out sees only where a ball is now, so no ball may move by its whole radius in one frame.
TOP_SPEED = 0.9 * FALLING_BALL_RADIUS / FRAME_SECONDS


class Pass(NamedTuple):
    """A ball's path along x, which grazes a ring: its positions, and which of them collide."""

    x: Floats
    collides: NDArray[np.bool_]
    faces: tuple[int, int]
    seconds: float


class Drop(NamedTuple):
    """Where balls have come to lie on the level, and how many of their tests were hits."""

    centers: Floats
    tests: int
    hits: int
    faces: int
    seconds: float


def run(arguments: argparse.Namespace) -> int:
    for section in sections():
        show(section)
    return PASSED


def sections() -> Iterator[str]:
    """Run each part in turn, and say what happened."""
    info = oc.info()
    setup = f"instruction set: {info['simd']}, threads: {info['threads']}"
    yield f"octcollide {info['version']}, {setup}"
    yield "\n" + _describe_pass(pass_ball_by_ring(poses=10_001))
    yield "\n" + _describe_drop(drop_balls_on_level(balls=10_000, frames=150))
    yield "\n" + _check_gearbox()


def pass_ball_by_ring(poses: int) -> Pass:
    ring = oc.Mesh(*shapes.torus(RING_RADIUS, RING_BODY_RADIUS, segments=96, sides=48))
    ball = oc.Mesh(*shapes.sphere(PASSING_BALL_RADIUS, subdivisions=4))
    x = np.linspace(-2.5, 2.5, poses)
    moving = ball.at(
        oc.transform(np.column_stack([x, np.full(poses, PASSING_BALL_Y), np.zeros(poses)]))
    )
    start = time.perf_counter()
    collides = np.asarray(oc.vertex_ray_collides(moving, ring))
    return Pass(x, collides, (len(ball.faces), len(ring.faces)), time.perf_counter() - start)


def drop_balls_on_level(balls: int, frames: int) -> Drop:
    level = oc.Mesh(*shapes.level())
    centers = np.random.default_rng(0).uniform([-9.5, 3.3, -9.5], [9.5, 3.8, 9.5], (balls, 3))
    velocities = np.zeros_like(centers)
    hits, seconds = 0, 0.0
    for _ in range(frames):
        velocities[:, 1] = np.maximum(velocities[:, 1] - GRAVITY * FRAME_SECONDS, -TOP_SPEED)
        centers += velocities * FRAME_SECONDS
        start = time.perf_counter()
        result = oc.collide_spheres(level, centers, FALLING_BALL_RADIUS)
        seconds += time.perf_counter() - start
        centers += result.push
        inward = np.minimum((velocities * result.normal).sum(axis=1, keepdims=True), 0)
        velocities -= inward * result.normal
        velocities[result.hit] *= DRAG
        hits += int(np.count_nonzero(result.hit))
    return Drop(centers, balls * frames, hits, len(level.faces), seconds)


def _describe_pass(result: Pass) -> str:
    poses = len(result.x)
    changes = np.flatnonzero(np.diff(result.collides, prepend=False, append=False))
    spans = [f"{result.x[a]:+.2f} to {result.x[b - 1]:+.2f}" for a, b in changes.reshape(-1, 2)]
    strip = "".join("#" if piece.any() else "." for piece in np.array_split(result.collides, 60))
    return (
        f"Vertex rays: a ball ({result.faces[0]:,} triangles) passes a ring "
        f"({result.faces[1]:,} triangles)\n"
        f"  x = {result.x[0]:+.1f} {strip} {result.x[-1]:+.1f}\n"
        f"  {result.collides.sum():,} of {poses:,} poses collide, at x = {' and '.join(spans)}\n"
        f"  {_rate(poses, 'poses', result.seconds)}"
    )


def _describe_drop(result: Drop) -> str:
    heights = result.centers[:, 1] - FALLING_BALL_RADIUS
    on_floor = np.count_nonzero(np.abs(heights) < 0.01)
    return (
        f"Spheres: {len(heights):,} balls drop on a level ({result.faces:,} triangles)\n"
        f"  {result.hits:,} of {result.tests:,} tests collide and push a ball out\n"
        f"  {on_floor:,} balls end on the floor, {np.count_nonzero(heights >= 0.01):,} on ramps, "
        f"stairs and pillars, {np.count_nonzero(heights <= -0.01):,} fall through\n"
        f"  {_rate(result.tests, 'spheres', result.seconds)}"
    )


def _check_gearbox() -> str:
    gearbox = samples.gearbox()
    start = time.perf_counter()
    report = oc.check(gearbox, tolerance="auto")
    seconds = time.perf_counter() - start
    return (
        f"Clash report: a gearbox with four planted faults, checked in {seconds * 1000:,.0f} ms\n"
        + textwrap.indent(str(report), "  ")
    )


def _rate(count: int, things: str, seconds: float) -> str:
    return f"{count / seconds:,.0f} {things} per second ({seconds * 1000:,.0f} ms)"
