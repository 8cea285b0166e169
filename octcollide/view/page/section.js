// The section through a finding, drawn to scale. A close-up's lengths are from its finding's point.

const PIXELS_OF_EXTENT = 18; // How large a depth or a gap is drawn, unless there is room for more.
const MARKER_RADIUS = 26;
const TRIAL_PIXELS = 48;

class Section {
  #canvas = byId("section");
  #model;
  #closeUp;
  #cuts;
  #center;
  #zoom;

  constructor(model, redraw) {
    this.#model = model;
    const pan = (x, y) => {
      this.#center = [this.#center[0] - x / this.#scale, this.#center[1] + y / this.#scale];
      redraw();
    };
    const zoom = (factor) => {
      this.#zoom = Math.min(Math.max(this.#zoom * factor, 1e-7), 1e3);
      redraw();
    };
    listenForGestures(this.#canvas, { turn: pan, pan, zoom });
  }

  show(closeUp) {
    [this.#closeUp, this.#center, this.#zoom] = [closeUp, [0, 0], 1];
  }

  // Gives the lines of the cut through each part.
  cutAt(plane) {
    const { parts, volume, extent, smallerSize } = this.#closeUp;
    const reach = 1.5 * (extent || smallerSize / 50);
    this.#cuts = {
      parts: parts.map((part) => slice(part, plane)),
      dots: parts.map((part) => (isCloud(part) ? dotsNear(part, plane, reach) : [])),
      volume: volume && slice(volume, plane),
      ends: this.#closeUp.ends.map((end) => [end.dot(plane.right), end.dot(plane.top)]),
    };
    return this.#cuts.parts.map((cut) => cut.lines);
  }

  // Pixels for a unit of length.
  get #scale() {
    const { extent, focus } = this.#closeUp;
    const side = Math.min(this.#canvas.clientWidth, this.#canvas.clientHeight);
    const toFit = side / diagonal(focus);
    return this.#zoom * (extent ? Math.max(PIXELS_OF_EXTENT / extent, toFit) : toFit);
  }

  draw() {
    const [canvas, scale, [x0, y0]] = [this.#canvas, this.#scale, this.#center];
    const { clientWidth: width, clientHeight: height } = canvas;
    const { colors, scaleBars } = this.#model;
    const { parts, role } = this.#closeUp;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const toPixels = ([x, y]) => [width / 2 + (x - x0) * scale, height / 2 - (y - y0) * scale];
    const cuts = this.#cuts.parts.map((cut, i) => ({
      ...cut,
      ...parts[i],
      ...pathsOf(cut, toPixels),
    }));
    const stroke = (path, strokeStyle, lineWidth) =>
      Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" }).stroke(path);

    for (const { inside, rule, color } of cuts.filter((cut) => cut.isSolid)) {
      Object.assign(pen, { fillStyle: color, globalAlpha: 0.35 }).fill(inside, rule);
    }
    pen.globalAlpha = 1;

    // The marker is a ring, and lies under the overlap and the outlines.
    const ring = new Path2D();
    ring.arc(...toPixels([0, 0]), MARKER_RADIUS, 0, 2 * Math.PI);
    stroke(ring, colors.ink, 1);

    pen.fillStyle = colors.shared;
    if (this.#cuts.volume)
      pen.fill(pathsOf(this.#cuts.volume, toPixels).inside, this.#cuts.volume.rule);
    else if (role === "clash" && cuts.every((cut) => cut.isSolid)) fillShared(pen, cuts);
    for (const { outline, color, isSolid } of cuts) stroke(outline, color, isSolid ? 1.5 : 3);
    const [solid, surface] = [true, false].map((wanted) =>
      cuts.find((cut) => cut.isSolid === wanted),
    );
    if (role === "clash" && solid && surface) {
      pen.save();
      pen.clip(solid.inside, solid.rule);
      stroke(surface.outline, colors.shared, 4);
      pen.restore();
    }
    this.#cuts.dots.forEach((dots, i) => {
      pen.fillStyle = parts[i].color;
      for (const [x, y] of dots.map(toPixels)) pen.fillRect(x - 2, y - 2, 4, 4);
    });
    if (role === "near") {
      const gap = new Path2D();
      for (const end of this.#cuts.ends) gap.lineTo(...toPixels(end));
      stroke(gap, colors.near, 4);
    }

    const [length, text] = scaleBars.findLast(([each]) => each * scale <= width / 3) ?? [0, ""];
    byId("scale-bar").textContent = text;
    byId("scale-bar").style.width = `${length * scale}px`;
  }
}

function fillShared(pen, [a, b]) {
  pen.save();
  pen.clip(a.inside, a.rule);
  pen.fill(b.inside, b.rule);
  pen.restore();
}

// Of some planes through a finding's point, gives the first that shows the overlap well, or else
// both parts. The point is often on an edge of a part, where a plane would only graze it, so
// each is moved a little to either side.
function clearestPlane({ parts, extent, smallerSize }, planes) {
  const step = extent || smallerSize / 50;
  const scale = TRIAL_PIXELS / (12 * step);
  const toPixels = (point) => point.map((each) => TRIAL_PIXELS / 2 + each * scale);
  const canvas = Object.assign(document.createElement("canvas"), {
    width: TRIAL_PIXELS,
    height: TRIAL_PIXELS,
  });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  const covered = (draw) => {
    pen.clearRect(0, 0, TRIAL_PIXELS, TRIAL_PIXELS);
    draw();
    const { data } = pen.getImageData(0, 0, TRIAL_PIXELS, TRIAL_PIXELS);
    return data.reduce((sum, opacity) => sum + opacity, 0); // The ink is black.
  };
  const clarity = (plane) => {
    const cuts = parts.map((part) => {
      const cut = slice(part, plane);
      return { ...cut, ...pathsOf(cut, toPixels) };
    });
    const seen = cuts.map(({ inside, outline, rule }, i) =>
      covered(() => (parts[i].isSolid ? pen.fill(inside, rule) : pen.stroke(outline))),
    );
    const shared = parts.every((part) => part.isSolid) ? covered(() => fillShared(pen, cuts)) : 0;
    const enough = 255 * (step * scale) ** 2;
    return 100 * Math.min(shared / enough, 0.5) + Math.min(...seen, enough) / enough;
  };
  // A later plane must be clearly better, since the first are the more natural ones.
  let best = { score: -1 };
  for (const share of [0.05, -0.05, 1, -1]) {
    for (const plane of planes.map((each) => ({ ...each, offset: share * step }))) {
      const score = clarity(plane);
      if (score > best.score * (Math.abs(share) < 1 ? 1.2 : 2)) best = { plane, score };
    }
  }
  return best.plane;
}
