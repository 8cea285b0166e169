// The table of findings: sorting, filtering, grouping, choosing a row and copying its rule.
// Names are only ever read and written as text.

const CONTROLS = ["name", "state", "kind", "tag", "grouping"];
const MOST_ROWS_UNFOLDED = 30; // With more, groups start folded.
const LINES_AT_A_TIME = 200; // Laying out thousands takes seconds, so the rest wait for scrolling.

class FindingsTable {
  chosen = null;
  shown = []; // The rows that pass the filters, in their order, folded or not.
  isFiltered = false;
  onChange = () => {};

  #body = document.querySelector("#findings tbody");
  #sorted;
  #groups = null;
  #lines = []; // The elements of the headings and the rows that are not folded away.
  #endWatcher = new IntersectionObserver((entries) => {
    if (entries.at(-1).isIntersecting) this.#extendTo(this.#body.rows.length + LINES_AT_A_TIME);
  });
  #openGroups = new Map(); // By key, for those that were opened or folded on purpose.

  constructor() {
    this.rows = this.#sorted = this.#readRows();
    this.#listen();
    for (const id of CONTROLS) byId(id).value = history.state?.[id] ?? "";
    byId("filters").hidden = false;
    this.#filter();
    this.#body.className = "ready";
  }

  choose(row) {
    this.chosen?.element.removeAttribute("aria-current");
    this.chosen = row;
    row?.element.setAttribute("aria-current", "true");
    this.onChange();
  }

  #readRows() {
    const data = JSON.parse(byId("table-data").textContent);
    return [...this.#body.rows].map((element, number) => {
      const parts = [...element.querySelectorAll(".part")].map((cell, side) => {
        const part = data.pairs[number][side];
        const names = { number: part, name: cell.title, label: cell.textContent };
        return Object.assign(data.parts[part], names);
      });
      const kind = element.querySelector(".kind").textContent;
      const state = element.querySelector(".state")?.textContent;
      const roleOfKind = kind === "touch" || kind === "near" ? kind : "clash";
      element.tabIndex = 0;
      return {
        element,
        number,
        parts,
        kind,
        state,
        role: state === "resolved" ? state : roleOfKind,
        fails: element.classList.contains("fails"),
        rule: data.rules[number],
        subassembly: data.subassemblies[data.subassemblyOf[number]],
      };
    });
  }

  #listen() {
    const rowAt = (target) => this.rows.find((row) => row.element === target.closest("tr"));
    byId("filters").addEventListener("input", () => {
      this.#filter();
      history.replaceState(this.#settings(), ""); // For when the reader comes back to the page.
    });
    for (const heading of document.querySelectorAll("#findings th[data-first-order]")) {
      heading.addEventListener("click", () => this.#sort(heading));
    }
    this.#body.addEventListener("click", ({ target }) => {
      const [row, button] = [rowAt(target), target.closest("button")];
      if (row && button) copyRule(row.rule);
      else if (row) this.choose(row);
      else if (button) this.#toggle(button);
    });
    addEventListener("beforeprint", () => this.#extendTo(Infinity));
    // The keys work wherever the focus is, unless a control there has its own use for them.
    document.addEventListener("keydown", (event) => {
      const { key, target } = event;
      const step = { ArrowDown: 1, ArrowUp: -1 }[key];
      const from = this.chosen ?? rowAt(target);
      if (key === "Escape") {
        byId("copied").hidden = true;
        this.choose(null);
      } else if (key === "Enter" && target.matches("tr")) {
        this.choose(rowAt(target));
      } else if (step && from && !target.matches("select, [type=search]")) {
        event.preventDefault();
        this.#moveTo(this.shown[this.shown.indexOf(from) + step]);
      }
    });
  }

  #settings() {
    return Object.fromEntries(CONTROLS.map((id) => [id, byId(id).value]));
  }

  #moveTo(row) {
    if (!row) return;
    if (!this.#lines.includes(row.element)) {
      this.#openGroups.set(this.#groups.find((group) => group.rows.includes(row)).key, true);
      this.#fill(this.#body.rows.length);
    }
    this.#extendTo(this.#lines.indexOf(row.element) + 1);
    row.element.focus();
    this.choose(row);
  }

  #toggle({ value, ariaExpanded }) {
    this.#openGroups.set(value, ariaExpanded !== "true");
    this.#fill(this.#body.rows.length);
    [...this.#body.querySelectorAll(".group button")].find((each) => each.value === value).focus();
  }

  #sort(heading) {
    const alphabet = new Intl.Collator(undefined, { numeric: true });
    const keyOf = (cell) => {
      if (cell.textContent === "") return null;
      return "key" in cell.dataset ? Number(cell.dataset.key) : cell.textContent;
    };
    const current = heading.getAttribute("aria-sort");
    const reverse = current === "ascending" ? "descending" : "ascending";
    const order = current ? reverse : heading.dataset.firstOrder;
    const sign = order === "ascending" ? 1 : -1;
    const keyed = this.rows.map((row) => ({
      row,
      key: keyOf(row.element.cells[heading.cellIndex]),
    }));
    keyed.sort(({ key: a }, { key: b }) => {
      if (a === null || b === null) return (a === null) - (b === null); // Blanks come last.
      return sign * (typeof a === "string" ? alphabet.compare(a, b) : (a > b) - (a < b));
    });
    this.#sorted = keyed.map(({ row }) => row);
    for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    this.#filter();
  }

  #filter() {
    const { grouping, ...filters } = this.#settings();
    const kept = this.#sorted.filter(rowTest(filters));
    this.isFiltered = Object.values(filters).some(Boolean);
    this.#groups = grouping ? groupsOf(kept, grouping) : null;
    this.shown = this.#groups?.flatMap((group) => group.rows) ?? kept;
    const number = (list) => list.length.toLocaleString("en");
    const noun = this.#groups?.length === 1 ? "group" : "groups";
    const groups = this.#groups ? `, in ${number(this.#groups)} ${noun}` : "";
    byId("count").textContent = `${number(kept)} of ${number(this.rows)}${groups}`;
    this.#fill(0);
    this.#body.closest(".scrolling").scrollTop = 0;
    this.choose(kept.includes(this.chosen) ? this.chosen : null);
  }

  #fill(leastLines) {
    const elementsOf = (rows) => rows.map((row) => row.element);
    const linesOf = (group) => {
      const startsOpen =
        this.shown.length <= MOST_ROWS_UNFOLDED || group.rows.includes(this.chosen);
      const isOpen = this.#openGroups.get(group.key) ?? startsOpen;
      return [headingRow(group, isOpen), ...(isOpen ? elementsOf(group.rows) : [])];
    };
    this.#lines = this.#groups?.flatMap(linesOf) ?? elementsOf(this.shown);
    this.#body.replaceChildren();
    this.#extendTo(Math.max(leastLines, LINES_AT_A_TIME));
  }

  #extendTo(count) {
    this.#body.append(...this.#lines.slice(this.#body.rows.length, count));
    this.#endWatcher.disconnect();
    if (this.#body.rows.length < this.#lines.length) this.#endWatcher.observe(this.#body.lastChild);
  }
}

// Shows the rule too, since a browser may refuse the clipboard.
async function copyRule(rule) {
  const [message, text] = byId("copied").children;
  text.textContent = rule;
  byId("copied").hidden = false;
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(rule);
  } catch {
    getSelection().selectAllChildren(text);
    isCopied = document.execCommand("copy");
  }
  message.textContent = `${isCopied ? "Copied. Paste" : "Copy"} this into a rules file, and give the reason:`;
}
