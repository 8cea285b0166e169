// Sorts and filters the table of findings, and tells the 3D view which one is chosen.
// Names are only ever read and written as text.
"use strict";

const byId = (id) => document.getElementById(id);
const body = document.querySelector("#findings tbody");
const rows = body ? [...body.rows] : []; // Worst first, which is how the view numbers them.

function enableSorting() {
  const headings = [...document.querySelectorAll("#findings th")];
  const alphabet = new Intl.Collator(undefined, { numeric: true });
  const keyOf = (cell) => {
    if (cell.textContent === "") return null;
    return "key" in cell.dataset ? Number(cell.dataset.key) : cell.textContent;
  };

  function sort(heading) {
    const current = heading.getAttribute("aria-sort");
    const reverse = current === "ascending" ? "descending" : "ascending";
    const order = current ? reverse : heading.dataset.firstOrder;
    const sign = order === "ascending" ? 1 : -1;
    const keyed = rows.map((row) => ({ row, key: keyOf(row.cells[heading.cellIndex]) }));
    keyed.sort(({ key: a }, { key: b }) => {
      if (a === null || b === null) return (a === null) - (b === null); // Blanks come last.
      return sign * (typeof a === "string" ? alphabet.compare(a, b) : (a > b) - (a < b));
    });
    body.replaceChildren(...keyed.map(({ row }) => row));
    headings.forEach((each) => each.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", order);
  }

  for (const heading of headings) {
    if (heading.dataset.firstOrder) heading.addEventListener("click", () => sort(heading));
  }
}

function enableFiltering() {
  const names = rows.map((row) =>
    [...row.querySelectorAll(".part")]
      .map((cell) => `${cell.title} ${cell.textContent}`.toLowerCase())
      .join(" "),
  );

  function filter() {
    const words = byId("name").value.toLowerCase().split(/\s+/);
    const kind = byId("kind").value;
    rows.forEach((row, i) => {
      const isOfKind = kind === "" || row.cells[0].textContent === kind;
      row.hidden = !(isOfKind && words.every((word) => names[i].includes(word)));
    });
    const counts = [rows.filter((row) => !row.hidden).length, rows.length];
    byId("count").textContent = counts.map((count) => count.toLocaleString("en")).join(" of ");
  }

  byId("filters").addEventListener("input", filter);
  byId("filters").hidden = false;
  filter();
}

function canDraw() {
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

// The frame answers each request once it is drawn, and speaks first: see view/inspector.js.
// A request waits for the last answer, so that quick clicks do not pile up.
function enableView() {
  const frame = document.querySelector("#view iframe");
  const slider = byId("pose");
  // The slider of a continuous report also stops between poses.
  const times = slider?.dataset.times && JSON.parse(slider.dataset.times);
  let chosen = null;
  let pose = 0;
  let isBusy = true;

  function setBusy(value) {
    isBusy = value;
    byId("view").setAttribute("aria-busy", value);
  }

  function request() {
    setBusy(true);
    frame.contentWindow.postMessage({ row: chosen, pose }, "*");
  }

  function setPose(value) {
    pose = value;
    if (!slider) return;
    slider.value = times ? times.indexOf(pose) : pose;
    const rounded = (Math.floor(pose * 1000) / 1000).toFixed(3); // Down, as in the table.
    byId("pose-number").textContent = Number.isInteger(pose) ? pose : rounded;
  }

  function receive(answer) {
    if (!("row" in answer)) {
      setPose(answer.pose);
      if (slider) slider.disabled = false;
    }
    if ((answer.row ?? null) !== chosen || answer.pose !== pose) return request();
    const swatches = byId("pair").querySelectorAll(".swatch");
    answer.colors?.forEach((color, i) => (swatches[i].style.background = color));
    return setBusy(false);
  }

  function choose(row) {
    rows[chosen]?.removeAttribute("aria-current");
    chosen = row ? rows.indexOf(row) : null;
    byId("whole").hidden = Boolean(row);
    byId("pair").hidden = !row;
    if (row) {
      const [first, second] = row.querySelectorAll(".part");
      byId("first").textContent = first.title;
      byId("second").textContent = second.title;
      byId("point").textContent = row.dataset.caption;
      row.setAttribute("aria-current", "true");
    }
    if (!isBusy) request();
  }

  function neighbour(row, side) {
    do row = row[side];
    while (row?.hidden);
    return row;
  }

  addEventListener("message", ({ source, data }) => {
    if (source === frame.contentWindow) receive(data);
  });
  slider?.addEventListener("input", () => {
    setPose(times ? times[slider.valueAsNumber] : slider.valueAsNumber);
    if (!isBusy) request();
  });
  frame.srcdoc = JSON.parse(byId("view-source").textContent);

  if (!body) return;
  rows.forEach((row) => (row.tabIndex = 0));
  byId("show-all").addEventListener("click", () => choose(null));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));
  body.addEventListener("click", ({ target }) => choose(target.closest("tr")));
  body.addEventListener("keydown", (event) => {
    const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    const row = side ? neighbour(event.target, side) : event.key === "Enter" && event.target;
    if (!row) return;
    event.preventDefault();
    row.focus();
    choose(row);
  });
}

if (body) {
  enableSorting();
  enableFiltering();
}
if (byId("view")) {
  if (canDraw()) {
    enableView();
  } else {
    byId("view").remove();
    byId("no-webgl").hidden = false;
  }
}
