// Spheres, capsules and boxes against the Octree add-on.

import { Box3, Sphere, Triangle, Vector3 } from "three";
import { Capsule } from "three/addons/math/Capsule.js";
import { Octree } from "three/addons/math/Octree.js";

export function octree({ corners, trianglesPerLeaf, maxLevel }) {
  const tree = Object.assign(new Octree(), { trianglesPerLeaf, maxLevel });
  const corner = (offset) => new Vector3().fromArray(corners, offset);
  for (let i = 0; i < corners.length; i += 9) {
    tree.addTriangle(new Triangle(corner(i), corner(i + 3), corner(i + 6)));
  }
  return tree.build();
}

export function spherePushes({ octree, centers, radius }, kept) {
  const sphere = new Sphere(new Vector3(), radius);
  return pushJob(centers.length, (offset) => {
    sphere.center.fromArray(centers, offset);
    return kept[octree].sphereIntersect(sphere);
  });
}

export function capsulePushes({ octree, starts, ends, radius }, kept) {
  const capsule = new Capsule(new Vector3(), new Vector3(), radius);
  return pushJob(starts.length, (offset) => {
    capsule.start.fromArray(starts, offset);
    capsule.end.fromArray(ends, offset);
    return kept[octree].capsuleIntersect(capsule);
  });
}

export function boxPushes({ octree, lows, highs }, kept) {
  const box = new Box3();
  return pushJob(lows.length, (offset) => {
    box.min.fromArray(lows, offset);
    box.max.fromArray(highs, offset);
    return kept[octree].boxIntersect(box);
  });
}

export function capsuleSteps({ octree, starts, axis, radius, moves, count }, kept) {
  const capsule = new Capsule(new Vector3(), new Vector3(), radius);
  const [start, step, up] = [new Vector3(), new Vector3(), new Vector3().fromArray(axis)];
  const travelled = new Float64Array(starts.length);
  return () => {
    for (let offset = 0; offset < starts.length; offset += 3) {
      capsule.start.copy(start.fromArray(starts, offset));
      capsule.end.addVectors(start, up);
      step.fromArray(moves, offset).divideScalar(count);
      for (let i = 0; i < count; i++) {
        capsule.translate(step);
        const hit = kept[octree].capsuleIntersect(capsule);
        if (hit) capsule.translate(hit.normal.multiplyScalar(hit.depth));
      }
      capsule.start.sub(start).toArray(travelled, offset);
    }
    return travelled;
  };
}

function pushJob(length, intersect) {
  const pushes = new Float64Array(length).fill(NaN);
  return () => {
    for (let offset = 0; offset < length; offset += 3) {
      const hit = intersect(offset);
      if (hit) hit.normal.multiplyScalar(hit.depth).toArray(pushes, offset);
    }
    return pushes;
  };
}
