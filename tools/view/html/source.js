/* One file, with each line's figures beside it. Its rows are coloured against the whole program's
 * hottest line, and its strip against its own. */
/* global ALL_FIGURES, cellsOf, codeOf, el, figureColumns, functionDetails, hasUntaken, headOf, heatOf, isUnrun,
   lineDetails, mostOf, numbersOf, Pane, placeLink, ranked, remember, textOf, widthOf */
/* exported sourceView */
"use strict";

/* j and k stop at lines with at least this share of the heat of the file's hottest. */
const HOT_SHARE = 0.05;

const ABSENT = {
  changed: "This file has changed since the build, so only its figures are shown.",
  missing: "This file was not found, so only its figures are shown. Say where the sources are with --root.",
};

function branchesColumn(file) {
  const cell = ({ branches }) => {
    const taken = branches.filter(Boolean).length;
    const kind = branches.includes(0) ? "untaken" : "taken";
    return branches.length > 0 && el(`span.${kind}`, `${taken}/${branches.length}`);
  };
  const help = "Branches taken, of all";
  return file.branchesRan[1] > 0 && { title: "branches", help, kind: "figure.branches", cell };
}

function addSourceKeys(pane, profile, file, lineAt, numbers) {
  const heat = (line) => (line ? line[profile.heat] : 0);
  const hottest = ranked(file.lines.filter(heat), heat);
  const is = (test) => (index) => Boolean(lineAt(index)) && test(lineAt(index));
  const startsUnrun = (index) => {
    if (!is(isUnrun)(index)) return false;
    do index--;
    while (index >= 0 && !lineAt(index));
    return !is(isUnrun)(index);
  };
  if (hottest.length) {
    pane.addKeys("hottest", "n", "p", (direction) => {
      const rank = hottest.indexOf(lineAt(pane.selected));
      const next = rank < 0 ? 0 : Math.min(Math.max(rank + direction, 0), hottest.length - 1);
      pane.go(numbers.indexOf(hottest[next].number));
    });
    const isHot = is((line) => heat(line) >= HOT_SHARE * heat(hottest[0]));
    pane.addKeys("hot line", "j", "k", (direction) => pane.step(direction, isHot));
  }
  if (file.linesRan[1]) pane.addKeys("never run", "u", "U", (direction) => pane.step(direction, startsUnrun));
  if (file.branchesRan[1]) pane.addKeys("untaken branch", "b", "B", (way) => pane.step(way, is(hasUntaken)));
  return hottest[0];
}

function sourceView(profile, state) {
  const file = profile.fileAt.get(state.file);
  if (!file) return null;
  const numbers = numbersOf(file, file.lines);
  const lineAt = (index) => file.lineAt.get(numbers[index]);
  const most = mostOf(file.lines, profile.heat);
  const mostOfAll = mostOf(profile.lines, profile.heat);
  const figures = figureColumns(profile, file.lines, ALL_FIGURES, { scale: profile.lines });
  const columns = [...figures, branchesColumn(file)].filter(Boolean);
  const blanks = columns.map((column) => ({ ...column, cell: () => "" }));
  const details = el("aside.details");
  const linked = { number: Number(state.line), owner: state.function && profile.functions[Number(state.function)] };

  function makeRow(index) {
    const [line, number] = [lineAt(index), numbers[index]];
    const kind = !line ? "plain" : isUnrun(line) ? "unrun" : `tint.${heatOf(line[profile.heat], mostOfAll)}`;
    return el(
      `.row.${kind}`,
      cellsOf(line ? columns : blanks, line),
      el(".cell.number", placeLink(file, number, String(number))),
      el(".cell.code", codeOf(file, number))
    );
  }

  function markAt(index) {
    const line = lineAt(index);
    const weight = line?.[profile.heat];
    if (weight) return { kind: heatOf(weight, most), weight };
    return line && isUnrun(line) ? { kind: "unrun", weight: 0 } : null;
  }

  function onSelect(index) {
    const [line, number] = [lineAt(index), numbers[index]];
    const named = index === first && linked.owner;
    const owner = named || line?.owner;
    remember(state, { line: number, function: named && String(named.index) });
    details.replaceChildren(
      line ? lineDetails(profile, line) : el("section", el("h2", `Line ${number}`), el("p.signature", "No figures.")),
      owner ? functionDetails(profile, owner) : ""
    );
  }

  const head = headOf([...columns, { title: "line", kind: "number" }, { title: "", kind: "code" }]);
  const textAt = (index) => textOf(file)[numbers[index] - 1] || "";
  const pane = new Pane({ name: file.name, head, count: numbers.length, makeRow, markAt, textAt, onSelect }, state);
  const hottest = addSourceKeys(pane, profile, file, lineAt, numbers);
  const wanted = linked.number || (hottest ? hottest.number : 1);
  /* Without the text, the line that a link names may have no row. */
  const after = numbers.findIndex((number) => number >= wanted);
  const first = after < 0 ? numbers.length - 1 : after;
  pane.element.style.setProperty("--code", `${widthOf(file)}ch`);
  pane.element.append(details);
  return pane.view([ABSENT[file.absent]], first);
}
