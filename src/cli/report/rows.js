// A scrolling list that builds only the rows in view, so that its length costs nothing.
"use strict";

const ROW_HEIGHT = 19; // as in panes.css
const SPARE_ROWS = 10;

class Rows {
  // build(row) gives an element; lineOf(row) a source line or -1; choose(row) selects it.
  constructor({ name, count, build, lineOf, textOf, choose }) {
    Object.assign(this, { count, build, lineOf, textOf, choose, cursor: -1, first: 0 });
    this.window = html("div.window");
    const rowAt = (event) => Number(event.target.closest(".row")?.dataset.row ?? -1);
    this.element = html(
      "div.rows",
      {
        tabindex: 0,
        role: "list",
        "aria-label": name,
        onscroll: () => this.draw(),
        onclick: (event) => rowAt(event) >= 0 && getSelection().isCollapsed && choose(rowAt(event)),
        onmouseover: (event) => hoverLine(rowAt(event) < 0 ? -1 : lineOf(rowAt(event))),
        onmouseleave: () => hoverLine(-1),
        onkeydown: (event) => this.step(event),
      },
      html("div", { style: `height:${count * ROW_HEIGHT}px` }, this.window),
    );
    new ResizeObserver(() => this.draw()).observe(this.element);
    selection.addEventListener("hover", () => this.mark());
  }

  get top() {
    return Math.floor(this.element.scrollTop / ROW_HEIGHT);
  }
  get height() {
    return Math.ceil(this.element.clientHeight / ROW_HEIGHT);
  }

  draw(hasChanged = false) {
    const first = Math.max(0, this.top - SPARE_ROWS);
    const length = Math.min(this.count - first, this.height + 2 * SPARE_ROWS);
    if (hasChanged || first !== this.first || length !== this.window.childElementCount) {
      this.first = first;
      this.window.style.top = `${first * ROW_HEIGHT}px`;
      this.window.replaceChildren(...Array.from({ length }, (_, i) => this.buildRow(first + i)));
    }
    this.mark();
    this.element.dispatchEvent(new Event("moved"));
  }

  buildRow(row) {
    const element = fill(this.build(row), { "data-row": row, role: "listitem" }, []);
    const hue = sourceLines[this.lineOf(row)]?.hue;
    if (hue !== undefined) element.style.setProperty("--hue", hue);
    element.classList.add("row", hue === undefined ? "plain" : "linked");
    return element;
  }

  mark() {
    [...this.window.children].forEach((element, i) => {
      const line = this.lineOf(this.first + i);
      element.classList.toggle("selected", line >= 0 && line === selection.line);
      element.classList.toggle("hovered", line >= 0 && line === selection.hovered);
      element.classList.toggle("cursor", this.first + i === this.cursor);
    });
  }

  // Puts the cursor on a row, and scrolls only if that is out of view.
  moveTo(row) {
    this.cursor = row;
    if (row >= 0 && (row <= this.top || row >= this.top + this.height - 2))
      this.element.scrollTop = (row - Math.floor(this.height / 3)) * ROW_HEIGHT;
    this.draw();
  }

  step(event) {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && this.cursor >= 0) this.choose(this.cursor);
    if (!direction) return;
    event.preventDefault();
    let row = this.cursor < 0 ? this.top : this.cursor + direction;
    if (this.textOf(row) === undefined) row += direction; // a heading or a label
    if (row >= 0 && row < this.count) this.choose(row);
  }

  // The browser's own search would see only the rows in view.
  searchField() {
    const onkeydown = ({ key, shiftKey, target: field }) => {
      const wanted = field.value.toLowerCase();
      if (key !== "Enter" || !wanted) return;
      const rows = Array.from({ length: this.count }, (_, row) => row).filter((row) =>
        this.textOf(row)?.toLowerCase().includes(wanted),
      );
      const next = shiftKey
        ? (rows.findLast((row) => row < this.cursor) ?? rows.at(-1))
        : (rows.find((row) => row > this.cursor) ?? rows[0]);
      found.textContent = rows.length ? `${rows.indexOf(next) + 1}/${rows.length}` : "none";
      if (rows.length) this.choose(next);
    };
    const found = html("output");
    const oninput = () => (found.textContent = "");
    return html(
      "span.search",
      {},
      found,
      html("input", {
        type: "search",
        placeholder: "Find",
        "aria-label": "Find",
        onkeydown,
        oninput,
      }),
    );
  }
}
