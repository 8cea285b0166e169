// Sorting rows into groups, and the line that heads each.

// Each takes the rows, and gives a function from a row to its group's key and title.
const GROUPINGS = {
  // A row goes under whichever of its parts has more findings: the likelier one to be at fault.
  "by part": (rows) => {
    const counts = new Map();
    for (const part of rows.flatMap((row) => row.parts))
      counts.set(part, (counts.get(part) ?? 0) + 1);
    return ({ parts: [a, b] }) => {
      const part = counts.get(b) > counts.get(a) ? b : a;
      return [part.number, part.label];
    };
  },
  "by repeated pair":
    () =>
    ({ parts: [a, b] }) => [
      `${Math.min(a.mesh, b.mesh)} ${Math.max(a.mesh, b.mesh)}`,
      `${a.label} and ${b.label}`,
    ],
  "by subassembly": () => (row) => [row.subassembly, row.subassembly],
};

// Gives groups in the order of their first rows.
function groupsOf(rows, grouping) {
  const placeOf = GROUPINGS[grouping](rows);
  const groups = new Map();
  for (const row of rows) {
    const [key, title] = placeOf(row);
    if (!groups.has(key)) groups.set(key, { key: `${grouping} ${key}`, title, rows: [] });
    groups.get(key).rows.push(row);
  }
  return [...groups.values()];
}

function tally(rows) {
  const phrases = [];
  for (const [role, one, many] of [
    ["clash", "clash", "clashes"],
    ["touch", "touch", "touches"],
    ["near", "near", "near"],
    ["resolved", "resolved", "resolved"],
  ]) {
    const count = rows.filter((row) => row.role === role).length;
    if (count) phrases.push(`${count.toLocaleString("en")} ${count === 1 ? one : many}`);
  }
  const depths = rows
    .filter((row) => row.role === "clash")
    .map((row) => row.element.querySelector(".depth"))
    .filter((cell) => /^\d/.test(cell?.textContent));
  if (depths.length) {
    const deepest = depths.reduce((a, b) =>
      Number(b.dataset.key) > Number(a.dataset.key) ? b : a,
    );
    phrases[0] += `, ${depths.length > 1 ? "up to " : ""}${deepest.textContent}`;
  }
  return phrases.join("; ");
}

function headingRow({ key, title, rows }, isOpen) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const button = make("button", { value: key, ariaExpanded: isOpen });
  button.append(make("b", { textContent: title }), make("span", { textContent: tally(rows) }));
  const cell = make("td", { colSpan: rows[0].element.cells.length });
  const line = make("tr", { className: "group" });
  cell.append(button);
  line.append(cell);
  return line;
}
