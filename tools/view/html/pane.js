/* A pane of source: its rows, a strip that maps the whole, a selected row, search, and keys. */
/* global el, exact, searchBox, Scroller */
/* exported Pane */
"use strict";

const STRIP_STEPS = 300;

class Pane {
  /* For the row at an index, makeRow gives its element, textAt its text, and markAt null or
   * { kind, weight } for the strip; onSelect is told when it is chosen. */
  constructor(options, state) {
    Object.assign(this, options);
    this.state = state;
    this.selected = -1;
    this.keys = new Map();
    this.status = el("span.count", { role: "status" });
    this.tools = el(".tools", el("h1", { title: this.name }, el("bdi", this.name)), this.makeSearch(), this.status);
    this.scroller = new Scroller(this.head, (index) => this.makeSelectable(index));
    this.element = el(".pane", this.scroller.element, this.makeStrip());
  }

  /* The pane as a whole view, opened at a row unless that is -1. */
  view(warnings, first) {
    const element = el(".fill", this.tools, warnings.map((text) => text && el("p.warning", text)), this.element);
    const start = () => {
      this.scroller.reset(this.count);
      this.scroller.element.focus();
      if (first >= 0) this.go(first);
    };
    return { element, start, title: this.name, keys: this.keys };
  }

  makeSelectable(index) {
    const row = this.makeRow(index);
    row.classList.toggle("selected", index === this.selected);
    row.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      if (event.target.closest(".number")) event.preventDefault();
      this.select(index);
    };
    return row;
  }

  select(index) {
    this.selected = index;
    for (const [at, row] of this.scroller.rows) row.classList.toggle("selected", at === index);
    this.onSelect(index);
  }

  go(index) {
    this.scroller.centre(index);
    this.select(index);
  }

  /* Goes to the nearest row after (1) or before (-1) the selected one that passes, wrapping round. */
  step(direction, passes) {
    const from = this.selected < 0 && direction < 0 ? 0 : this.selected;
    this.status.textContent = "";
    for (let distance = 1; distance <= this.count; distance++) {
      const index = (from + direction * distance + this.count) % this.count;
      if (passes(index)) return this.go(index);
    }
    this.status.textContent = "none in this file";
  }

  /* Adds a pair of keys, and their buttons, that call `move` with 1 and -1. */
  addKeys(label, forward, back, move) {
    const button = (key, direction, word) => {
      this.keys.set(key, () => move(direction));
      return el("button.key", { type: "button", title: `${word}: ${label}`, onclick: this.keys.get(key) }, key);
    };
    this.tools.append(el("span.keys", button(forward, 1, "Next"), button(back, -1, "Previous"), label));
  }

  /* The browser's own search sees only the rows in sight. */
  makeSearch() {
    const matches = (index) => this.textAt(index).toLowerCase().includes(this.state.q.toLowerCase());
    const find = (direction) => {
      this.status.textContent = "";
      if (!this.state.q) return;
      let found = 0;
      for (let index = 0; index < this.count; index++) found += matches(index);
      if (found && (direction || this.selected < 0 || !matches(this.selected))) this.step(direction || 1, matches);
      this.status.textContent = `${exact(found)} found`;
    };
    const box = searchBox("Find in file", this.state, () => find(0));
    box.onkeydown = (event) => {
      if (event.key === "Enter") find(event.shiftKey ? -1 : 1);
    };
    return box;
  }

  /* Each step of the strip shows the heaviest of its rows, and leads to it. */
  makeStrip() {
    const steps = Math.min(this.count, STRIP_STEPS);
    const heaviest = new Map();
    for (let index = 0; index < this.count; index++) {
      const mark = this.markAt(index);
      const step = Math.floor((index * steps) / this.count);
      if (mark && !(heaviest.has(step) && heaviest.get(step).weight >= mark.weight))
        heaviest.set(step, { ...mark, index });
    }
    const place = (element, start, size) => {
      Object.assign(element.style, { top: `${100 * start}%`, height: `${100 * Math.min(size, 1)}%` });
      return element;
    };
    const sight = el(".sight");
    const marks = [...heaviest].map(([step, { kind, index }]) =>
      place(el(`.mark.${kind}`, { onclick: () => this.go(index) }), step / steps, 1 / steps)
    );
    const strip = el(".strip", { title: "The whole file; click to go there" }, marks, sight);
    strip.onclick = (event) => {
      if (event.target === strip) this.scroller.centre((event.offsetY / strip.clientHeight) * this.count);
    };
    this.scroller.onDraw = () => place(sight, this.scroller.top / this.count, this.scroller.inSight / this.count);
    return strip;
  }
}
