// Runs inside the page that k3d saves, which provides K3DInstance, in a frame of a report's page.
//
// The page sends {row, pose}: a finding to isolate, or null and the pose at which to show all.
// Once that is drawn the answer is {row, pose, colors}, with the colours of the finding's parts.
// The first answer comes unasked, and has no row.

const k3d = K3DInstance;
const world = k3d.getWorld();
const { colors, pairs, poses, points } = k3d.parameters.customData;
const home = [...k3d.parameters.camera];
const objects = Object.values(world.ObjectsListJson);
const partAt = (number) => objects.find((each) => each.custom_data?.part === number);
const pointer = objects.find((each) => each.custom_data?.pointer);
const firstFreeId = objects.reduce((most, each) => Math.max(most, each.id), 0) + 1;
const axes = [0, 1, 2];

let isolation = null; // What has been added and hidden, and the camera to go back to.

// A time series has a key at each pose where its value changes. A pose may have a fraction.
function matrixAt(part, pose) {
  const series = part.model_matrix;
  if (series.data) return series;
  const reached = Object.keys(series).filter((key) => Number(key) <= Math.max(pose, 0));
  return series[reached.reduce((a, b) => (Number(a) > Number(b) ? a : b))];
}

function placed(part, pose) {
  const matrix = matrixAt(part, pose);
  const [m, v] = [matrix.data, part.vertices.data];
  const [low, high] = [axes.map(() => Infinity), axes.map(() => -Infinity)];
  for (let i = 0; i < v.length; i += 3) {
    for (const axis of axes) {
      const row = 4 * axis;
      const x = m[row] * v[i] + m[row + 1] * v[i + 1] + m[row + 2] * v[i + 2] + m[row + 3];
      low[axis] = Math.min(low[axis], x);
      high[axis] = Math.max(high[axis], x);
    }
  }
  const size = Math.hypot(...axes.map((axis) => high[axis] - low[axis]));
  return { json: { ...part, model_matrix: matrix }, low, high, size };
}

// The distance from which a ball of this radius fits the frame.
function distanceToFit(radius) {
  const slope = Math.tan((k3d.parameters.cameraFov * Math.PI) / 360);
  return radius / Math.sin(Math.atan(slope * Math.min(1, innerWidth / innerHeight)));
}

// Looks down at the point from the side of the part that it is on, with all of the part in sight.
function closeUp(point, { low, high, size }) {
  const usual = axes.map((axis) => home[axis] - home[3 + axis]);
  const toward = axes.map((axis) => {
    const offset = point[axis] - (low[axis] + high[axis]) / 2;
    const isOffCentre = Math.abs(offset) > (high[axis] - low[axis]) / 4;
    const isUp = home[6 + axis] !== 0;
    return isOffCentre && !isUp ? Math.sign(offset) * Math.abs(usual[axis]) : usual[axis];
  });
  const farthest = axes.map((axis) => Math.max(point[axis] - low[axis], high[axis] - point[axis]));
  const radius = size > 0 ? Math.hypot(...farthest) : Math.hypot(...usual) / 100;
  const step = distanceToFit(radius) / Math.hypot(...toward);
  const eye = axes.map((axis) => point[axis] + step * toward[axis]);
  return { camera: [...eye, ...point, ...home.slice(6)], radius };
}

function restore() {
  if (!isolation) return;
  isolation.added.forEach((each) => k3d.removeObject(each.id));
  isolation.hidden.forEach((each) => (each.visible = true));
  world.camera.near = isolation.near;
  k3d.setCamera(isolation.camera);
  isolation = null;
}

// As in the view of the whole, the smaller part is solid and the larger one is seen through.
async function isolate(row) {
  const parts = pairs[row].map((number) => placed(partAt(number), poses[row]));
  const smaller = parts[parts[1].size < parts[0].size ? 1 : 0];
  const shades = parts.map((part) => (part === smaller ? colors.clashing : colors.larger));
  const { camera, radius } = closeUp(points[row], smaller);
  const meshes = parts.map((part, i) => ({
    ...part.json,
    color: parseInt(shades[i].slice(1), 16),
    opacity: part === smaller ? 1 : 0.22,
  }));
  const dot = {
    ...pointer,
    positions: { data: new Float32Array(points[row]), shape: [1, 3] },
    point_size: radius / 14,
    visible: true,
  };
  const added = [...meshes, dot].map((each, i) => ({ ...each, id: firstFreeId + i }));

  isolation ??= {
    added,
    hidden: objects.map(({ id }) => k3d.getObjectById(id)).filter((each) => each?.visible),
    camera: world.controls.getCameraArray(),
    near: world.camera.near,
  };
  isolation.hidden.forEach((each) => (each.visible = false));
  await k3d.load({ objects: added }); // These replace the last finding's, whose ids they have.

  // The point lies within the parts, so it is drawn over them.
  k3d.getObjectById(added.at(-1).id).traverse((each) => {
    each.renderOrder = Number.MAX_SAFE_INTEGER;
    if (each.material) Object.assign(each.material, { depthTest: false, transparent: true });
  });
  world.camera.near = Math.min(isolation.near, radius / 100);
  k3d.setCamera(camera);
  return shades;
}

async function answer(message) {
  await k3d.render(true);
  parent.postMessage(message, "*");
}

addEventListener("message", async ({ source, data: { row, pose } }) => {
  if (source !== parent) return;
  if (row !== null) return answer({ row, pose, colors: await isolate(row) });
  restore();
  if (pose !== k3d.parameters.time) await k3d.setTime(pose);
  return answer({ row, pose });
});

// One picture for each message, and not one for each object that changes.
k3d.setRenderOnChange(false);

// That page sets its own camera 10 ms from now. That one suits a frame of 4 by 3.
setTimeout(() => {
  const retreat = Math.max(1, (4 * innerHeight) / (3 * innerWidth));
  const eye = axes.map((axis) => home[3 + axis] + retreat * (home[axis] - home[3 + axis]));
  k3d.setCamera([...eye, ...home.slice(3)]);
  answer({ pose: k3d.parameters.time });
}, 20);
