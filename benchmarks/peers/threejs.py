"""three.js and three-mesh-bvh, in a Node process that times its own work."""

import base64
import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..environment import SetupError
from ..timing import Side
from ..work.meshes import Floats, Geometry

_FOLDER = Path(__file__).parent / "node"


def version() -> str:
    def installed(package: str) -> str:
        manifest = _FOLDER / "node_modules" / package / "package.json"
        return str(json.loads(manifest.read_text(encoding="utf-8"))["version"])

    node = subprocess.check_output(["node", "--version"], text=True).strip().removeprefix("v")
    return (
        f"three.js {installed('three')}, three-mesh-bvh {installed('three-mesh-bvh')}, Node {node}"
    )


class Node:
    """Makes objects in the Node process, and sides that run there. See node/worker.js."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process
        self._bvh_handles: dict[Geometry, int] = {}

    def vertex_ray_counts(self, moving: Geometry, fixed: Geometry, poses: Floats) -> Side:
        """A side that answers with the count at each pose."""
        job = self._make(
            "vertexRayCounts",
            moving=self._bvh(moving),
            fixed=self._bvh(fixed),
            matrices=_encode(poses.transpose(0, 2, 1)),
        )
        return lambda: self._run(job)

    def octree(self, geometry: Geometry, triangles_per_leaf: int, max_level: int) -> int:
        corners = _encode(geometry.vertices[geometry.faces])
        return self._make(
            "octree", corners=corners, trianglesPerLeaf=triangles_per_leaf, maxLevel=max_level
        )

    def sphere_pushes(self, octree: int, centers: Floats, radius: float) -> Side:
        """A side that answers with the pushes, flat, and NaN for a miss."""
        job = self._make("spherePushes", octree=octree, centers=_encode(centers), radius=radius)
        return lambda: self._run(job)

    def capsule_pushes(self, octree: int, starts: Floats, ends: Floats, radius: float) -> Side:
        """A side that answers as `sphere_pushes` does."""
        job = self._make(
            "capsulePushes",
            octree=octree,
            starts=_encode(starts),
            ends=_encode(ends),
            radius=radius,
        )
        return lambda: self._run(job)

    def box_pushes(self, octree: int, lows: Floats, highs: Floats) -> Side:
        """A side that answers as `sphere_pushes` does."""
        job = self._make("boxPushes", octree=octree, lows=_encode(lows), highs=_encode(highs))
        return lambda: self._run(job)

    def capsule_steps(
        self, octree: int, starts: Floats, axis: Floats, radius: float, moves: Floats, count: int
    ) -> Side:
        """A side that makes each move in `count` sub-steps, and answers with what was travelled."""
        arrays = {"starts": _encode(starts), "axis": _encode(axis), "moves": _encode(moves)}
        job = self._make("capsuleSteps", octree=octree, radius=radius, count=count, **arrays)
        return lambda: self._run(job)

    def _bvh(self, geometry: Geometry) -> int:
        if geometry not in self._bvh_handles:
            self._bvh_handles[geometry] = self._make(
                "geometryWithBvh",
                vertices=_encode(geometry.vertices),
                faces=_encode(geometry.faces),
            )
        return self._bvh_handles[geometry]

    def _make(self, maker: str, **arguments: Any) -> int:
        return int(self._ask({"make": maker, "arguments": arguments})["handle"])

    def _run(self, job: int) -> tuple[float, Floats]:
        reply = self._ask({"run": job})
        return reply["seconds"], np.frombuffer(base64.b64decode(reply["answer"]))

    def _ask(self, request: dict[str, Any]) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            raise RuntimeError(f"Node ended with status {self._process.wait()}")
        return json.loads(reply)


@contextmanager
def start() -> Iterator[Node]:
    if not shutil.which("node") or not (_FOLDER / "node_modules").is_dir():
        raise SetupError(f"three.js needs Node and its packages. Run: npm ci --prefix {_FOLDER}")
    command = ["node", str(_FOLDER / "worker.js")]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        yield Node(process)


def _encode(values: ArrayLike) -> dict[str, str]:
    return {"float64": base64.b64encode(np.asarray(values, np.float64).tobytes()).decode()}
