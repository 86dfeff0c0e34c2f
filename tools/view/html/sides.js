/* One file of a diff: the base on the left, the new version on the right, and each change between. */
/* global codeOf, el, heatOf, numbersOf, Pane, placeLink, remember, textOf */
/* exported sidesView */
"use strict";

const SIDES = ["base", "new"];
const NO_TEXT = {
  base: "The base's text is not at hand, so only its figures are shown. Save it with --with-source to see both.",
  new: "The new text is not at hand, so only its figures are shown. Say where the sources are with --root.",
};

/* The most matched rows that are in the same order on both sides; the others have moved. */
function inOrder(rows) {
  const ends = [];
  for (const row of rows) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle].row.at < row.at) low = middle + 1;
      else high = middle;
    }
    ends[low] = { row, before: ends[low - 1] };
  }
  const chain = [];
  for (let at = ends.at(-1); at; at = at.before) chain.push(at.row);
  return chain.reverse();
}

/* Gives [base's line number, new line number] for each row of the view; 0 where a side has none. */
function lineUp(diff, pair) {
  const [left, right] = [pair.base, pair.new].map((file) => numbersOf(file, file.rows));
  const matched = pair.new.rows.filter((row) => row.number && row.at && diff.base[row.inFile] === pair.base);
  const rows = [];
  let [i, j] = [0, 0];
  for (const { at, number } of [...inOrder(matched), { at: Infinity, number: Infinity }]) {
    while (left[i] < at || right[j] < number)
      rows.push([left[i] < at ? left[i++] : 0, right[j] < number ? right[j++] : 0]);
    if (number !== Infinity) rows.push([left[i++], right[j++]]);
  }
  return rows;
}

/* One side's cells of a row, given the numbers of both. */
function halfOf(diff, pair, side, numbers, row) {
  const [file, number] = [pair[SIDES[side]], numbers[side]];
  const otherFile = row.at && diff[SIDES[1 - side]][row.inFile];
  const moved = otherFile && (row.at !== numbers[1 - side] || otherFile !== pair[SIDES[1 - side]]);
  const title = moved ? `Moved ${side ? "from" : "to"} ${otherFile.name}:${row.at}` : "";
  return el(
    `.half.${!number ? "gap" : !row.edited ? "same" : side ? "added" : "removed"}`,
    el(".cell.figure", row.value !== undefined && diff.figure(row.value)),
    el(".cell.number", number && (side ? placeLink(pair, number, String(number)) : String(number))),
    el(".cell.sign", { title }, row.edited ? "−+"[side] : moved && "↕"),
    el(".cell.code", { title: textOf(file)[number - 1] || "" }, codeOf(file, number))
  );
}

function sidesHead(diff, pair) {
  const half = (name) =>
    el(".half", el(".cell.figure", diff.metric), el(".cell.number", "line"), el(".cell.sign"), el(".cell.code", name));
  const base = pair.base.name && pair.base.name !== pair.name ? `base: ${pair.base.name}` : "base";
  return el(".row.head.sides", half(base), el(".cell.figure.delta", "change"), el(".cell.reason"), half("new"));
}

function sidesView(diff, state) {
  const pair = diff.pairAt.get(state.file);
  if (!pair) return null;
  const files = SIDES.map((name) => pair[name]);
  const rowAt = files.map((file) => new Map(file.rows.slice(1).map((row) => [row.number, row])));
  const numbers = lineUp(diff, pair);
  const sides = (index) => numbers[index].map((number, side) => rowAt[side].get(number) || {});
  const deltas = numbers.map((both, index) => sides(index).reduce((sum, row) => sum + (row.delta || 0), 0));
  const most = deltas.reduce((largest, delta) => Math.max(largest, Math.abs(delta)), 0);
  const isEdited = (index) => sides(index).some((row) => row.edited);
  const isChanged = (index) => Math.abs(deltas[index]) > most / 100;

  function makeRow(index) {
    const delta = deltas[index];
    const change = sides(index).findLast((row) => row.why) ?? {};
    const kind = change.noise ? "noise" : delta > 0 ? `heat.${heatOf(delta, most)}` : "fell";
    const middle = [
      el(".cell.figure.delta", el(`span.${kind}`, diff.signed(delta))),
      el(".cell.reason", change.noise ? "varies" : change.why),
    ];
    const [base, current] = sides(index).map((row, side) => halfOf(diff, pair, side, numbers[index], row));
    return el(".row.sides", base, middle, current);
  }

  function markAt(index) {
    const delta = deltas[index];
    const kind = delta > 0 ? heatOf(delta, most) : isChanged(index) ? "fell" : "fell.slight";
    if (delta) return { kind, weight: Math.abs(delta) };
    return isEdited(index) ? { kind: "edit", weight: 0 } : null;
  }

  function onSelect(index) {
    const [base, line] = numbers[index];
    remember(state, { line, base: !line && base });
  }

  const textAt = (index) => numbers[index].map((number, side) => textOf(files[side])[number - 1] || "").join("\n");
  const head = sidesHead(diff, pair);
  const pane = new Pane({ name: pair.name, head, count: numbers.length, makeRow, markAt, textAt, onSelect }, state);
  pane.addKeys("changed figure", "j", "k", (way) => pane.step(way, isChanged));
  pane.addKeys("edit", "e", "E", (way) => pane.step(way, isEdited));
  pane.element.classList.toggle("no-base", !pair.base.text);
  const [side, wanted] = state.base ? [0, Number(state.base)] : [1, Number(state.line)];
  const first = wanted
    ? numbers.findIndex((both) => both[side] >= wanted)
    : numbers.findIndex((both, index) => (most ? Math.abs(deltas[index]) === most : isEdited(index)));
  return pane.view(SIDES.map((name) => pair[name].absent && NO_TEXT[name]), first);
}
