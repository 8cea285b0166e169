// Cutting meshes with a plane. A plane has unit vectors `right`, `top` and `normal`, and lies at
// `offset` along that normal. Its points are [x, y], along the first two.

// Gives the segments in which a plane cuts faces, all the same way round if the faces are.
function cutSegments({ vertices, faces }, { right, top, normal, offset }) {
  const along = ({ x, y, z }, i) =>
    x * vertices[3 * i] + y * vertices[3 * i + 1] + z * vertices[3 * i + 2];
  const heights = new Float64Array(vertices.length / 3).map((_, i) => along(normal, i) - offset);
  // Both faces of an edge work from its lower end, so they agree on the point to the last bit.
  const crossing = (below, above) => {
    const share = heights[below] / (heights[below] - heights[above]);
    return [right, top].map(
      (axis) => (1 - share) * along(axis, below) + share * along(axis, above),
    );
  };
  const segments = [];
  for (let face = 0; face < faces.length; face += 3) {
    let start, end;
    for (let corner = 0; corner < 3; corner++) {
      const from = faces[face + corner];
      const to = faces[face + ((corner + 1) % 3)];
      if (heights[from] < 0 && heights[to] >= 0) start = crossing(from, to);
      else if (heights[to] < 0 && heights[from] >= 0) end = crossing(to, from);
    }
    if (start) segments.push([start, end]);
  }
  return segments;
}

const isLoop = (line) => String(line[0]) === String(line.at(-1));

// Joins segments end to end into lines, using each once.
function joinSegments(segments, mayReverse) {
  const leaving = new Map();
  const enter = (point, segment) => {
    const key = String(point);
    if (!leaving.has(key)) leaving.set(key, []);
    leaving.get(key).push(segment);
  };
  for (const segment of segments) {
    enter(segment[0], segment);
    if (mayReverse) enter(segment[1], segment);
  }
  const unused = new Set(segments);
  const lines = [];
  for (const first of unused) {
    const line = [first[0]];
    let [segment, key] = [first, String(first[0])];
    while (segment) {
      unused.delete(segment);
      line.push(segment[String(segment[0]) === key ? 1 : 0]);
      key = String(line.at(-1));
      do segment = leaving.get(key)?.pop();
      while (segment && !unused.has(segment));
    }
    lines.push(line);
  }
  return lines;
}

// Gives a cut's `lines`, and the rule by which a canvas fills it. Faces that are wound at random
// close up only when segments may be reversed, and then only their parity tells the inside.
function slice(mesh, plane) {
  const segments = cutSegments(mesh, plane);
  const lines = joinSegments(segments, false);
  if (lines.every(isLoop)) return { lines, rule: "nonzero" };
  const undirected = joinSegments(segments, true);
  return undirected.every(isLoop)
    ? { lines: undirected, rule: "evenodd" }
    : { lines, rule: "nonzero" };
}

// Gives the points of a cloud that are within `reach` of a plane, as seen on it.
function dotsNear({ vertices }, { right, top, normal, offset }, reach) {
  const [dots, point] = [[], new THREE.Vector3()];
  for (let i = 0; i < vertices.length; i += 3) {
    const height = point.fromArray(vertices, i).dot(normal) - offset;
    if (Math.abs(height) <= reach) dots.push([point.dot(right), point.dot(top)]);
  }
  return dots;
}

// Gives paths of a cut's `outline` and `inside`, in pixels. Open lines are all closed through one
// point, so that the pieces of a cracked outline add up to the whole.
function pathsOf({ lines }, toPixels) {
  const [outline, inside] = [new Path2D(), new Path2D()];
  const apex = lines.find((line) => !isLoop(line))?.[0];
  for (const line of lines) {
    const path = new Path2D();
    for (const point of line) path.lineTo(...toPixels(point));
    outline.addPath(path);
    if (!isLoop(line)) path.lineTo(...toPixels(apex));
    inside.addPath(path);
  }
  return { outline, inside };
}
