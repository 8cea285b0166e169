// The geometry of one finding, with its point as the origin, and the planes to cut it with.

// Stored vertices are float32, so a depth under this share of a part's size cannot be drawn.
const LEAST_EXTENT = 1e-6;
// A touch is framed by its parts, unless its depth or gap is at least this share of the smaller.
const LEAST_TOUCH_EXTENT = 1e-3;

function closeUpOf(model, row) {
  const finding = model.findings[row.number];
  const toOrigin = new THREE.Matrix4().makeTranslation(vector(finding.point).negate());
  const parts = row.parts.map(({ number }, side) => {
    const mesh = model.meshes[model.parts[number].mesh];
    const matrix = placement(mesh, finding.matrices, side).premultiply(toOrigin);
    const vertices = Float64Array.from(mesh.vertices);
    const [vertex, bounds] = [new THREE.Vector3(), new THREE.Box3()];
    for (let i = 0; i < vertices.length; i += 3) {
      bounds.expandByPoint(vertex.fromArray(vertices, i).applyMatrix4(matrix));
      vertex.toArray(vertices, i);
    }
    return { vertices, faces: mesh.faces, matrix, bounds, isSolid: finding.areSolid[side] };
  });
  const isFirstSmaller =
    row.kind === "contained" || diagonal(parts[0].bounds) <= diagonal(parts[1].bounds);
  const [smaller, larger] = isFirstSmaller ? parts : parts.toReversed();
  [smaller.color, larger.color] = [model.colors[row.role], model.colors.larger];

  const smallerSize = diagonal(smaller.bounds) || diagonal(larger.bounds) || 1;
  const isMereContact = row.kind === "touch" && finding.extent < LEAST_TOUCH_EXTENT * smallerSize;
  const least = LEAST_EXTENT * diagonal(larger.bounds);
  const extent = isMereContact || !finding.extent ? 0 : Math.max(finding.extent, least);

  // The 3D view frames all that the parts share, and enough of the smaller to tell what it is.
  const shared = finding.volume?.vertices ?? finding.curves ?? [];
  const focus = new THREE.Box3().setFromArray(shared).expandByPoint(new THREE.Vector3());
  const margin = Math.min(Math.max(diagonal(focus) / 4, 8 * extent || Infinity), smallerSize / 5);
  focus.expandByScalar(Math.max(margin, row.role === "near" ? extent : 0));

  return {
    parts,
    smaller,
    smallerSize,
    extent, // The depth or the gap, or 0 if there is none to draw.
    focus,
    role: row.role,
    volume: finding.volume,
    curves: finding.curves,
    ends: finding.ends.map(vector),
    direction: vector(finding.direction).normalize(),
    bounds: smaller.bounds.clone().union(larger.bounds).union(focus),
  };
}

// Gives a plane that faces the viewer, and is upright if it can be.
function planeFacing(normal, toward, up) {
  if (normal.dot(toward) < 0) normal.negate();
  const isLevel = Math.abs(normal.dot(up)) > 0.99;
  const top = (isLevel ? vector([up.y, up.z, up.x]) : up.clone())
    .projectOnPlane(normal)
    .normalize();
  return { normal, top, right: top.clone().cross(normal) };
}

// Gives the normals of planes that hold the line along which the depth or the gap is measured, so
// that it is drawn at its true length. They follow the smaller part's own axes. The first passes
// nearest the middle of the overlap, so that a pin or a thread is cut along its axis.
function normalsAcross({ smaller, direction, focus }, toward) {
  const axes = [0, 1, 2].map((i) =>
    new THREE.Vector3().setFromMatrixColumn(smaller.matrix, i).normalize(),
  );
  if (!direction.lengthSq()) return axes;
  axes.sort((a, b) => Math.abs(a.dot(direction)) - Math.abs(b.dot(direction)));
  const first = axes[0].projectOnPlane(direction).normalize();
  const normals = [first, first.clone().cross(direction)];
  const middle = focus.getCenter(new THREE.Vector3()).divideScalar(diagonal(focus));
  const fault = (normal) => Math.abs(normal.dot(middle)) - Math.abs(normal.dot(toward)) / 100;
  return normals.sort((a, b) => fault(a) - fault(b));
}
