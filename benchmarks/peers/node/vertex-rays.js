// Vertex rays through Raycaster, with three-mesh-bvh beneath it.

import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  Mesh,
  MeshBasicMaterial,
  Raycaster,
  Vector3,
} from "three";
import { MeshBVH, SAH, acceleratedRaycast } from "three-mesh-bvh";

Mesh.prototype.raycast = acceleratedRaycast;

const material = new MeshBasicMaterial({ side: DoubleSide });
const raycaster = Object.assign(new Raycaster(), { firstHitOnly: true });
const center = new Vector3();
const hits = [];

export function geometryWithBvh({ vertices, faces }) {
  const geometry = new BufferGeometry();
  geometry.setAttribute("position", new BufferAttribute(new Float32Array(vertices), 3));
  geometry.setIndex(new BufferAttribute(new Uint32Array(faces), 1));
  geometry.boundsTree = new MeshBVH(geometry, { strategy: SAH, verbose: false });
  const sum = new Vector3();
  for (let i = 0; i < vertices.length; i += 3) sum.add(center.fromArray(vertices, i));
  geometry.userData.mean = sum.divideScalar(vertices.length / 3);
  return geometry;
}

export function vertexRayCounts({ moving, fixed, matrices }, kept) {
  const a = new Mesh(kept[moving], material);
  const b = new Mesh(kept[fixed], material);
  const counts = new Float64Array(matrices.length / 16);
  return () => {
    for (let pose = 0; pose < counts.length; pose++) {
      a.matrixWorld.fromArray(matrices, 16 * pose);
      counts[pose] = countBlockedRays(a, b) + countBlockedRays(b, a);
    }
    return counts;
  };
}

function countBlockedRays(source, target) {
  const { origin, direction } = raycaster.ray;
  const vertices = source.geometry.attributes.position.array;
  center.copy(source.geometry.userData.mean).applyMatrix4(source.matrixWorld);
  let count = 0;
  for (let i = 0; i < vertices.length; i += 3) {
    origin.fromArray(vertices, i).applyMatrix4(source.matrixWorld);
    raycaster.far = direction.subVectors(center, origin).length();
    direction.divideScalar(raycaster.far);
    if (raycaster.intersectObject(target, false, hits).pop()) count++;
  }
  return count;
}
