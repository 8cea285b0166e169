// Answers a question with three.js: `node oracle.js NAME` reads its arguments as JSON from standard
// input and writes the answer as JSON. Matrices are flat and column-major, like `Matrix4.elements`.

import { json } from "node:stream/consumers";
import * as THREE from "three";
import { Octree } from "three/addons/math/Octree.js";

const SIDES = { double: THREE.DoubleSide, front: THREE.FrontSide, back: THREE.BackSide };

function meshOf({ vertices, faces }, side = "front") {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(new Float64Array(vertices), 3));
  geometry.setIndex(faces);
  const mesh = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ side: SIDES[side] }));
  mesh.matrixAutoUpdate = false;
  return mesh;
}

function moveTo(mesh, elements) {
  mesh.matrix.fromArray(elements);
  mesh.updateMatrixWorld(true);
}

function octreeOf(mesh, pose) {
  const level = meshOf(mesh);
  moveTo(level, pose);
  return new Octree().fromGraphNode(level);
}

function normalAndDepth(push) {
  return push ? [...push.normal, push.depth] : [0, 0, 0, 0];
}

function countRays(caster, struck, center) {
  const positions = caster.geometry.attributes.position;
  const vertices = Array.from({ length: positions.count }, (_, index) =>
    new THREE.Vector3().fromBufferAttribute(positions, index).applyMatrix4(caster.matrixWorld),
  );
  const middle =
    center === "origin"
      ? new THREE.Vector3().setFromMatrixPosition(caster.matrixWorld)
      : vertices.reduce((sum, v) => sum.add(v), new THREE.Vector3()).divideScalar(vertices.length);
  const raycaster = new THREE.Raycaster();
  return vertices.filter((vertex) => {
    raycaster.set(vertex, middle.clone().sub(vertex).normalize());
    const [first] = raycaster.intersectObject(struck);
    return first !== undefined && first.distance < vertex.distanceTo(middle);
  }).length;
}

const questions = {
  boxGeometry() {
    const { attributes, index } = new THREE.BoxGeometry();
    return { vertices: [...attributes.position.array], faces: [...index.array] };
  },

  // Per pose of `a`, how many rays count from `a` to `b`, and from `b` to `a`.
  vertexRayCounts({ a, b, posesOfA, poseOfB, center, side }) {
    const [moving, fixed] = [meshOf(a, side), meshOf(b, side)];
    moveTo(fixed, poseOfB);
    return posesOfA.map((pose) => {
      moveTo(moving, pose);
      return [countRays(moving, fixed, center), countRays(fixed, moving, center)];
    });
  },

  // Per sphere, the normal and then the depth; all zero on a miss.
  spherePushes({ mesh, pose, centers, radii }) {
    const octree = octreeOf(mesh, pose);
    return centers.map((center, index) => {
      const sphere = new THREE.Sphere(new THREE.Vector3(...center), radii[index]);
      return normalAndDepth(octree.sphereIntersect(sphere));
    });
  },

  // The same for boxes along the axes.
  boxPushes({ mesh, pose, lows, highs }) {
    const octree = octreeOf(mesh, pose);
    return lows.map((low, index) => {
      const box = new THREE.Box3(new THREE.Vector3(...low), new THREE.Vector3(...highs[index]));
      return normalAndDepth(octree.boxIntersect(box));
    });
  },
};

process.stdout.write(JSON.stringify(questions[process.argv[2]](await json(process.stdin))));
