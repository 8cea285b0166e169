// Keeps the view, its caption and its controls in step with the table.

class NoWebGL extends Error {}

async function startViewer(table) {
  const context = byId("stage").getContext("webgl2", { antialias: true, alpha: false });
  if (!context) throw new NoWebGL();
  const [three, model] = await Promise.all([readThree(), readModel()]);
  THREE = three;
  new Viewer(model, context, table);
}

// Of the roles that a part has in its findings, the first here gives its colour. The larger part
// of a clash is always seen through, since the smaller often lies within it.
function roleOfPart(roles) {
  if (roles.has("larger in clash")) return roles.has("clash") ? "both" : "larger";
  return ["clash", "near", "touch", "resolved"].find((role) => roles.has(role)) ?? "larger";
}

class Viewer {
  #model;
  #table;
  #stage;
  #section;
  #stop; // The slider's place in the model's stops.
  #row = null;
  #closeUp = null;
  #plane;
  #isDrawPending = false;

  constructor(model, context, table) {
    [this.#model, this.#table] = [model, table];
    const redraw = () => this.#redraw();
    this.#stage = new Stage(model, context, redraw);
    this.#section = new Section(model, redraw);
    this.#stage.setUp(byId("up").value);
    byId("pose").max = model.stops.length - 1;
    this.#goTo(model.start);

    const on = (id, type, listener) => byId(id).addEventListener(type, listener);
    on("show-all", "click", () => table.choose(null));
    on("up", "input", () => {
      this.#stage.setUp(byId("up").value);
      this.#show();
    });
    on("pose", "input", () => {
      this.#goTo(model.stops[byId("pose").valueAsNumber]);
      this.#show();
    });
    on("plane", "input", () => this.#show());
    on("shift", "input", () => this.#cut());
    on("cut", "input", () => this.#cut());
    new ResizeObserver(redraw).observe(byId("stage"));
    if (table) table.onChange = () => this.#follow();
    this.#follow();
  }

  #follow() {
    const row = this.#table?.chosen ?? null;
    if (row && row === this.#row) return;
    this.#row = row;
    byId("plane").value = "";
    if (row) this.#goTo(this.#model.findings[row.number].time ?? this.#model.stops[this.#stop]);
    this.#show();
    if (row) byId("view").scrollIntoView({ block: "nearest" });
  }

  // Takes the last stop that is not after a time.
  #goTo(time) {
    this.#stop = Math.max(
      this.#model.stops.findLastIndex((stop) => stop <= time),
      0,
    );
    const pose = this.#model.stops[this.#stop];
    byId("pose").value = this.#stop;
    const rounded = (Math.floor(pose * 1000) / 1000).toFixed(3); // Down, as in the table.
    byId("pose-number").textContent = Number.isInteger(pose) ? pose : rounded;
  }

  #show() {
    const row = this.#row;
    const isDrawn = row && this.#model.findings[row.number].matrices;
    this.#closeUp = isDrawn ? closeUpOf(this.#model, row) : null;
    byId("whole").hidden = Boolean(row);
    byId("pair").hidden = byId("show-all").hidden = !row;
    byId("motion").hidden = Boolean(row) || this.#model.stops.length < 2;
    for (const each of document.querySelectorAll("#section-pane, .of-section"))
      each.hidden = !isDrawn;
    if (row) this.#describe(row);
    if (isDrawn) this.#showCloseUp();
    else this.#showAll();
  }

  // Colours the rows that fail, of those that pass the filters; or all of those, if none fails.
  #showAll() {
    const { findings, stops } = this.#model;
    const shown = this.#row ? [this.#row] : (this.#table?.shown ?? []);
    const isAsked = this.#row || this.#table?.isFiltered;
    const failing = shown.filter((row) => row.fails);
    const rows = failing.length || !isAsked ? failing : shown;
    const now = stops[this.#stop];
    const [rolesOf, markers] = [new Map(), []];
    const give = ({ number }, role) =>
      rolesOf.set(number, (rolesOf.get(number) ?? new Set()).add(role));
    for (const { number, parts, kind, role } of rows) {
      const { time, point } = findings[number];
      // A finding's colours last from its time until the next pose.
      if (time !== null && !(time <= now && now < Math.floor(time) + 1)) continue;
      const [a, b] = parts.map((part) => this.#stage.sizeOf(part.number));
      const [smaller, larger] = kind === "contained" || a <= b ? parts : parts.toReversed();
      give(smaller, role);
      give(larger, `larger in ${role}`);
      if (point && (time ?? now) === now) markers.push({ point, role });
    }
    const roles = new Map([...rolesOf].map(([part, own]) => [part, roleOfPart(own)]));
    const used = new Set([
      ...rows.map((row) => row.role),
      ...roles.values(),
      rows.length && "larger",
    ]);
    for (const key of byId("legend").children) key.hidden = !used.has(key.dataset.role);
    this.#stage.showAll(this.#stop, rows.length ? roles : null, markers);
    this.#redraw();
  }

  #showCloseUp() {
    const [closeUp, usual, up] = [
      this.#closeUp,
      this.#stage.usualDirection,
      axisVector(byId("up").value),
    ];
    const axis = byId("plane").value;
    const normals = axis ? [axisVector(axis)] : normalsAcross(closeUp, usual);
    this.#plane = clearestPlane(
      closeUp,
      normals.map((normal) => planeFacing(normal, usual, up)),
    );
    // From a little above and beside the section's own view, so that the two are easy to relate.
    const { normal, right, top } = this.#plane;
    const toward = normal
      .clone()
      .addScaledVector(right, 0.55)
      .addScaledVector(top, 0.45)
      .normalize();
    this.#stage.showPair(closeUp, toward);
    this.#section.show(closeUp);
    byId("shift").value = 0;
    this.#cut();
  }

  // The slider moves the plane finely at first, and at its ends to the edge of the close-up.
  #cut() {
    const { focus } = this.#closeUp;
    const shift = byId("shift").valueAsNumber;
    const { center, radius } = focus.getBoundingSphere(new THREE.Sphere());
    const reach = radius + Math.sign(shift) * center.dot(this.#plane.normal);
    const plane = { ...this.#plane, offset: this.#plane.offset + shift * Math.abs(shift) * reach };
    this.#stage.showPlane(plane, this.#section.cutAt(plane), this.#closeUp, byId("cut").checked);
    this.#redraw();
  }

  #describe(row) {
    const { volume, curves, skipped } = this.#model.findings[row.number];
    ["first", "second"].forEach((id, side) => {
      byId(id).textContent = row.parts[side].name;
      byId(id).previousSibling.style.background = this.#closeUp?.parts[side].color ?? "none";
    });
    byId("measures").textContent = row.element.dataset.caption;
    byId("shared-key").hidden = !(volume || curves || skipped);
    byId("shared-key").lastChild.textContent = curves
      ? "where the surfaces cross"
      : "what both parts occupy";
    let note = "";
    if (!this.#closeUp) note = "One of these parts is gone, or the page had no room for it.";
    else if (row.role === "resolved") note = "The parts are drawn as they are now.";
    else if (skipped) note = "The page had room for this overlap only in the section.";
    byId("pair-note").textContent = note;
  }

  // One picture for each frame, however many things change.
  #redraw() {
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    byId("view").ariaBusy = true;
    requestAnimationFrame(() => {
      this.#stage.draw();
      if (this.#closeUp) this.#section.draw();
      this.#isDrawPending = false;
      byId("view").ariaBusy = false;
    });
  }
}
