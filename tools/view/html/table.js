/* Tables. A column has a key, a title, a kind (its classes), and for a row a value and a cell. */
/* global el, exact, remember, searchBox, Scroller */
/* exported cellsOf, headOf, ranked, shortTable, longTable */
"use strict";

function cellsOf(columns, row) {
  return columns.map((column) => el(`.cell.${column.kind}`, { role: "cell" }, column.cell(row)));
}

function headOf(columns, content = (column) => column.title) {
  const cell = (column) =>
    el(`.cell.${column.kind}`, { role: "columnheader", title: column.help || "" }, content(column));
  return el(".row.head", { role: "row" }, columns.map(cell));
}

function rowOf(columns, row) {
  return el(".row", { role: "row" }, cellsOf(columns, row));
}

/* What is unknown comes last, whichever way the rest is sorted. */
function ranked(rows, value, ascending) {
  const sign = ascending ? 1 : -1;
  return rows
    .map((row) => [value(row), row])
    .sort(([a], [b]) => (a === null) - (b === null) || sign * ((a > b) - (a < b)))
    .map(([, row]) => row);
}

function shortTable(columns, rows) {
  return el(".table", { role: "table" }, headOf(columns), rows.map((row) => rowOf(columns, row)));
}

/* A whole view that sorts and searches. `words` gives the text of a row to search in. */
function longTable({ noun, columns, rows, words, sort, filters = {} }, state) {
  const count = el("span.count", { role: "status" });
  const sortButton = (column) =>
    el("button", { type: "button", name: column.key, onclick: () => sortBy(column) }, column.title);
  const head = headOf(columns, sortButton);
  let shown = [];
  const scroller = new Scroller(head, (index) => rowOf(columns, shown[index]));
  const sorted = () =>
    [state.sort, sort].map((key) => columns.find((column) => column.key === key)).find(Boolean) || columns[0];
  const ascending = () => Boolean(sorted().ascending) !== Boolean(state.reverse);

  function update() {
    const wanted = (state.q || "").toLowerCase().split(" ").filter(Boolean);
    const matches = (text) => wanted.every((word) => text.includes(word));
    shown = rows.filter(new Map(Object.entries(filters)).get(state.only) || (() => true));
    if (wanted.length) shown = shown.filter((row) => matches(words(row).toLowerCase()));
    shown = ranked(shown, sorted().value, ascending());
    columns.forEach((column, index) => {
      head.children[index].ariaSort = column !== sorted() ? null : ascending() ? "ascending" : "descending";
    });
    count.textContent = `${exact(shown.length)} of ${exact(rows.length)} ${noun}`;
    scroller.element.scrollTop = 0;
    scroller.reset(shown.length);
  }

  function sortBy(column) {
    remember(state, { reverse: column === sorted() && !state.reverse ? 1 : "", sort: column.key });
    update();
  }

  const option = (name) => el("option", { selected: name === state.only }, name);
  const choice = el("select", { ariaLabel: "Show" }, ["all", ...Object.keys(filters)].map(option));
  choice.onchange = () => {
    remember(state, { only: choice.selectedIndex ? choice.value : "" });
    update();
  };
  scroller.element.role = "table";
  const tools = el(".tools", searchBox(`Search ${noun}`, state, update), choice.length > 1 && choice, count);
  return { element: el(".fill", tools, scroller.element), start: update };
}
