// The 3D view, in parallel projection: all parts, or the close-up of one finding.

const USUAL_DIRECTIONS = { x: [5, 4, 8], y: [4, 6, 8], z: [4, -8, 5] }; // Toward the viewer.
const OPACITIES = { larger: 0.16, both: 0.45, ghost: 0.07 };
const MOST_FACES_OUTLINED = 60_000; // Finding sharp edges takes a second for some 300,000.
const RADIANS_PER_PIXEL = 0.008;
const LEAST_TILT = 0.01;

let THREE;

const vector = (array) => new THREE.Vector3(...array);
const axisVector = (name) => vector([..."xyz"].map((each) => Number(each === name)));

const isCloud = (mesh) => !mesh.faces.length;

function geometryOf({ vertices, faces }) {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(Float32Array.from(vertices), 3));
  return faces?.length ? geometry.setIndex(new THREE.BufferAttribute(faces, 1)) : geometry;
}

// Gives the matrix that takes a stored mesh into the world, from a stack of row-major ones.
function placement(mesh, matrices, index) {
  const matrix = new THREE.Matrix4().fromArray(matrices, 16 * index).transpose();
  return matrix.multiply(new THREE.Matrix4().makeTranslation(...mesh.center));
}

function boundsOf(mesh, matrix) {
  const half = vector(mesh.halfSize);
  return new THREE.Box3(half.clone().negate(), half).applyMatrix4(matrix);
}

const diagonal = (box) => box.getSize(new THREE.Vector3()).length();

function surfaceMaterial(color, opacity = 1, more = {}) {
  const seenThrough = opacity < 1 && { opacity, transparent: true, depthWrite: false };
  const sides = { side: THREE.DoubleSide, forceSinglePass: true, flatShading: true };
  return new THREE.MeshLambertMaterial({ color, ...sides, ...seenThrough, ...more });
}

// Dots cover less than faces do, so they are more opaque. Fewer dots are larger.
function dotMaterial({ vertices }, color, opacity = 1, more = {}) {
  const size = THREE.MathUtils.clamp(200 / Math.sqrt(vertices.length / 3), 2, 7);
  const seenThrough = opacity < 1 && { opacity: opacity + 0.4, transparent: true };
  const style = { size, sizeAttenuation: false, depthWrite: !seenThrough, ...seenThrough, ...more };
  return new THREE.PointsMaterial({ color: new THREE.Color(color).multiplyScalar(0.8), ...style });
}

function ringTexture() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const pen = Object.assign(canvas.getContext("2d"), { strokeStyle: "white", lineWidth: 9 });
  pen.arc(32, 32, 26, 0, 2 * Math.PI);
  pen.stroke();
  return new THREE.CanvasTexture(canvas);
}

function discard(group) {
  for (const each of group.children) {
    each.geometry.dispose();
    each.material.dispose();
  }
  group.clear();
}

class Stage {
  #canvas = byId("stage");
  #scene = new THREE.Scene();
  #camera = new THREE.OrthographicCamera();
  #light = new THREE.DirectionalLight("white", 1.9);
  #whole = new THREE.Group();
  #markers = new THREE.Group();
  #pair = new THREE.Group();
  #plane = new THREE.Group();
  #cutAway = new THREE.Plane();
  #ring = ringTexture();
  #parts = new Map();
  #materials = {};
  #model;
  #renderer;
  #up;
  #bounds = new THREE.Box3(); // Of all parts, over all poses.

  // A viewpoint has a `target`, a unit vector `toward` the viewer, the `radius` in sight, and the
  // `bounds` of what there is to see.
  #overview;
  #viewpoint;

  constructor(model, context, redraw) {
    this.#model = model;
    this.#renderer = new THREE.WebGLRenderer({ canvas: this.#canvas, context });
    this.#renderer.outputColorSpace = THREE.LinearSRGBColorSpace; // k3d turns conversion off.
    this.#renderer.localClippingEnabled = true;
    this.#renderer.setClearColor("white");
    this.#scene.add(new THREE.AmbientLight("white", 1.4), this.#light);
    this.#scene.add(this.#whole, this.#markers, this.#pair, this.#plane);
    for (const [role, color] of Object.entries(model.colors)) {
      this.#materials[role] = surfaceMaterial(color, OPACITIES[role]);
    }
    const geometries = model.meshes.map(geometryOf);
    for (const [number, { mesh, matrices }] of Object.entries(model.parts)) {
      const Drawn = isCloud(model.meshes[mesh]) ? THREE.Points : THREE.Mesh;
      const object = Object.assign(new Drawn(geometries[mesh]), { matrixAutoUpdate: false });
      const part = { object, mesh: model.meshes[mesh], matrices, dots: {} };
      for (let stop = 0; stop < matrices.length / 16; stop++) {
        const bounds = boundsOf(part.mesh, placement(part.mesh, matrices, stop));
        part.size ??= diagonal(bounds);
        this.#bounds.union(bounds);
      }
      this.#parts.set(Number(number), part);
      this.#whole.add(object);
    }
    this.#listen(redraw);
  }

  sizeOf(part) {
    return this.#parts.get(part)?.size ?? 0;
  }

  setUp(axis) {
    this.#up = axisVector(axis);
    this.usualDirection = vector(USUAL_DIRECTIONS[axis]).normalize();
    const turn = new THREE.Matrix4().lookAt(this.usualDirection, new THREE.Vector3(), this.#up);
    const seen = this.#bounds.clone().applyMatrix4(turn.invert()).getSize(new THREE.Vector3());
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    this.#overview = {
      target: this.#bounds.getCenter(new THREE.Vector3()),
      toward: this.usualDirection.clone(),
      radius: 0.52 * Math.min(width, height) * Math.max(seen.x / width, seen.y / height) || 1,
      bounds: this.#bounds,
    };
  }

  // `roles` maps part numbers to names of colours, and each marker has a `point` and a `role`.
  showAll(stop, roles, markers) {
    this.#switchTo(this.#overview);
    for (const [number, { object, mesh, matrices, dots }] of this.#parts) {
      object.matrix = placement(mesh, matrices, matrices.length > 16 ? stop : 0);
      object.matrixWorldNeedsUpdate = true;
      const role = roles ? (roles.get(number) ?? "ghost") : "plain";
      object.material = isCloud(mesh)
        ? (dots[role] ??= dotMaterial(mesh, this.#model.colors[role], OPACITIES[role]))
        : this.#materials[role];
    }
    const origin = this.#bounds.getCenter(new THREE.Vector3());
    for (const role of new Set(markers.map((marker) => marker.role))) {
      const own = markers.filter((marker) => marker.role === role);
      const points = own.map(({ point }) => vector(point).sub(origin));
      const rings = this.#rings(points, this.#model.colors[role === "clash" ? "shared" : role], 13);
      rings.position.copy(origin);
      rings.renderOrder = role === "clash" ? 2 : 1;
      this.#markers.add(rings);
    }
  }

  // The parts are seen through, and what they share is drawn over them and over the marker.
  showPair({ parts, volume, curves, ends, role, focus, bounds }, toward) {
    const sphere = focus.getBoundingSphere(new THREE.Sphere());
    const radius = 0.8 * sphere.radius; // The corners of the focus are only its margin.
    this.#switchTo({ target: sphere.center, toward, radius, bounds });
    const { colors } = this.#model;
    const clipped = { clippingPlanes: [this.#cutAway] };
    const add = (object, renderOrder) => this.#pair.add(Object.assign(object, { renderOrder }));
    const lines = (geometry, color, opacity) => {
      const style = { color, opacity, transparent: true, depthTest: false, ...clipped };
      return new THREE.LineSegments(geometry, new THREE.LineBasicMaterial(style));
    };
    for (const part of parts.filter(isCloud)) {
      add(new THREE.Points(geometryOf(part), dotMaterial(part, part.color, 0.5, clipped)), 2);
    }
    for (const part of parts.filter((each) => !isCloud(each))) {
      add(new THREE.Mesh(geometryOf(part), surfaceMaterial(part.color, 0.13, clipped)), 1);
      add(lines(sharpEdges(part, sphere.radius), part.color, 0.7), 2);
    }
    add(this.#rings([new THREE.Vector3()], colors.resolved, 22), 3);
    if (volume) {
      const style = { transparent: true, ...clipped };
      add(new THREE.Mesh(geometryOf(volume), surfaceMaterial(colors.shared, 1, style)), 4);
      // These keep it in sight where it is thinner than a pixel.
      const edges = lines(sharpEdges(volume, sphere.radius), colors.shared, 1);
      edges.material.color.multiplyScalar(0.7);
      edges.material.depthTest = true;
      add(edges, 5);
    }
    const strokes = curves ?? (role === "near" ? ends.flatMap((end) => end.toArray()) : []);
    const style = { transparent: true, color: curves ? colors.shared : colors.near, ...clipped };
    add(rods(strokes, sphere.radius / 120, new THREE.MeshBasicMaterial(style)), 4);
  }

  // Draws a square of the plane about the close-up, with the `outlines` of each part's cut.
  showPlane({ right, top, normal, offset }, outlines, { parts, focus }, isCutAway) {
    discard(this.#plane);
    const place = ([x, y]) =>
      normal.clone().multiplyScalar(offset).addScaledVector(right, x).addScaledVector(top, y);
    const add = (lines, color) => {
      const points = lines.flatMap((line) => line.slice(1).flatMap((end, i) => [line[i], end]));
      const geometry = new THREE.BufferGeometry().setFromPoints(points.map(place));
      const material = new THREE.LineBasicMaterial({ color, transparent: true, depthTest: false });
      this.#plane.add(
        Object.assign(new THREE.LineSegments(geometry, material), { renderOrder: 3 }),
      );
    };
    const { center, radius } = focus.getBoundingSphere(new THREE.Sphere());
    const corners = [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
      [-1, -1],
    ].map(([x, y]) => [center.dot(right) + 0.55 * radius * x, center.dot(top) + 0.55 * radius * y]);
    add([corners], this.#model.colors.resolved);
    outlines.forEach((lines, i) => add(lines, new THREE.Color(parts[i].color).multiplyScalar(0.7)));
    // A plane without a normal cuts nothing away.
    this.#cutAway.set(normal.clone().multiplyScalar(isCutAway ? -1 : 0), isCutAway ? offset : 1);
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!width || !height) return;
    const { target, toward, bounds } = this.#viewpoint;
    const sphere = bounds.getBoundingSphere(new THREE.Sphere());
    const depth = 1.1 * (sphere.radius + sphere.center.distanceTo(target)) || 1;
    const [right, top] = [width, height].map((pixels) => (pixels / 2) * this.#pixelSize);
    const camera = Object.assign(this.#camera, { left: -right, right, top, bottom: -top });
    Object.assign(camera, { near: 0, far: 2 * depth }).updateProjectionMatrix();
    camera.position.copy(target).addScaledVector(toward, depth);
    camera.up.copy(this.#up);
    camera.lookAt(target);
    this.#light.position.set(0.3, 0.5, 1).applyQuaternion(camera.quaternion);
    this.#renderer.setDrawingBufferSize(width, height, devicePixelRatio);
    this.#renderer.render(this.#scene, camera);
  }

  get #pixelSize() {
    const { clientWidth, clientHeight } = this.#canvas;
    return (2 * this.#viewpoint.radius) / Math.min(clientWidth, clientHeight);
  }

  #switchTo(viewpoint) {
    [this.#markers, this.#pair, this.#plane].forEach(discard);
    this.#viewpoint = viewpoint;
    this.#whole.visible = viewpoint === this.#overview;
  }

  #rings(points, color, size) {
    const style = { color, size, map: this.#ring, sizeAttenuation: false };
    const material = new THREE.PointsMaterial({
      ...style,
      transparent: true,
      depthTest: false,
      depthWrite: false,
    });
    return new THREE.Points(new THREE.BufferGeometry().setFromPoints(points), material);
  }

  #listen(redraw) {
    const turn = (x, y) => {
      const { toward } = this.#viewpoint;
      const tilt = toward.angleTo(this.#up);
      const wanted = THREE.MathUtils.clamp(
        tilt - y * RADIANS_PER_PIXEL,
        LEAST_TILT,
        Math.PI - LEAST_TILT,
      );
      toward.applyAxisAngle(this.#up.clone().cross(toward).normalize(), wanted - tilt);
      toward.applyAxisAngle(this.#up, -x * RADIANS_PER_PIXEL);
      redraw();
    };
    const pan = (x, y) => {
      const move = new THREE.Vector3(-x, y, 0).multiplyScalar(this.#pixelSize);
      this.#viewpoint.target.add(move.applyQuaternion(this.#camera.quaternion));
      redraw();
    };
    const zoom = (factor) => {
      const { radius, bounds } = this.#viewpoint;
      const size = diagonal(bounds);
      this.#viewpoint.radius = THREE.MathUtils.clamp(radius / factor, size * 1e-7, size * 10);
      redraw();
    };
    listenForGestures(this.#canvas, { turn, pan, zoom });
    this.#canvas.addEventListener("webglcontextrestored", redraw);
  }
}

// three.js merges vertices by a fixed number of decimals, so the mesh is scaled to suit that.
function sharpEdges(mesh, size) {
  if (mesh.faces.length > 3 * MOST_FACES_OUTLINED) return geometryOf({ vertices: [] });
  const scale = 1000 / size;
  const edges = new THREE.EdgesGeometry(geometryOf(mesh).scale(scale, scale, scale), 30);
  return edges.scale(1 / scale, 1 / scale, 1 / scale);
}

// WebGL's lines are one pixel wide, so bolder ones are thin cylinders. Each has six coordinates.
function rods(coordinates, radius, material) {
  const unit = new THREE.CylinderGeometry(radius, radius, 1, 5).translate(0, 0.5, 0);
  const mesh = new THREE.InstancedMesh(unit, material, coordinates.length / 6);
  for (let i = 0; i < mesh.count; i++) {
    const [start, end] = [0, 3].map((at) => new THREE.Vector3().fromArray(coordinates, 6 * i + at));
    const scales = vector([1, Math.max(start.distanceTo(end), radius), 1]);
    const turn = new THREE.Quaternion().setFromUnitVectors(
      axisVector("y"),
      end.sub(start).normalize(),
    );
    mesh.setMatrixAt(i, new THREE.Matrix4().compose(start, turn, scales));
  }
  return mesh;
}
