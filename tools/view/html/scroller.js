/* A list of any length, of which only the rows in sight exist as elements. */
/* global el */
/* exported Scroller */
"use strict";

const ROW_PIXELS = 22; /* as --row in page.css */
const SPARE_ROWS = 12;
/* Browsers cut off taller elements, so a longer list scrolls faster than its scroll bar. */
const MOST_PIXELS = 8e6;

class Scroller {
  /* `head` stays above the rows, and is one row high. */
  constructor(head, makeRow) {
    this.makeRow = makeRow;
    this.count = 0;
    this.rows = new Map();
    this.window = el(".window");
    this.space = el(".space", this.window);
    this.element = el(".scroller", { tabIndex: 0, onscroll: () => this.draw() }, head, this.space);
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  get inSight() {
    return Math.max(this.element.clientHeight / ROW_PIXELS - 1, 1);
  }

  get speed() {
    const beyond = this.count * ROW_PIXELS - MOST_PIXELS;
    return beyond > 0 ? 1 + beyond / (MOST_PIXELS - this.inSight * ROW_PIXELS) : 1;
  }

  get top() {
    return (this.element.scrollTop * this.speed) / ROW_PIXELS;
  }

  reset(count = this.count) {
    this.count = count;
    this.space.style.height = `${Math.min(count * ROW_PIXELS, MOST_PIXELS)}px`;
    this.rows.clear();
    this.window.replaceChildren();
    this.draw();
  }

  centre(index) {
    this.element.scrollTop = ((index - this.inSight * 0.4) * ROW_PIXELS) / this.speed;
    this.draw();
  }

  /* Rows that stay in sight are left alone, so that text selected in them stays selected. */
  draw() {
    const top = this.top;
    const first = Math.max(Math.floor(top) - SPARE_ROWS, 0);
    const end = Math.min(Math.ceil(top + this.inSight) + SPARE_ROWS, this.count);
    for (const [index, row] of this.rows) {
      if (index >= first && index < end) continue;
      row.remove();
      this.rows.delete(index);
    }
    for (let index = end - 1; index >= first; index--) {
      if (this.rows.has(index)) continue;
      this.rows.set(index, this.makeRow(index));
      this.window.insertBefore(this.rows.get(index), this.rows.get(index + 1) || null);
    }
    this.window.style.top = `${this.element.scrollTop - (top - first) * ROW_PIXELS}px`;
    this.onDraw?.();
  }
}
