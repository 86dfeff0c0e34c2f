/* The views of a diff, from the data that tools/view/diff_html.c writes. Figures are per run. */
/* global bar, card, el, exact, link, longTable, nameFiles, placeLink, ranked, short, shortTable, time */
/* exported readDiff, diffOverview, diffFilesView */
"use strict";

const NO_FILE = { name: "", rows: [] };

/* The file of the base that a new one was: its namesake, or else the one of those that are gone
 * with which it shares most lines. That one is then no longer gone. */
function baseOf(diff, file, gone) {
  if (file.rows[0].inFile !== undefined) return diff.base[file.rows[0].inFile];
  const shared = new Map();
  for (const { inFile } of file.rows)
    if (gone.has(diff.base[inFile])) shared.set(inFile, (shared.get(inFile) || 0) + 1);
  const [most] = ranked([...shared], ([, count]) => count);
  return most && gone.delete(diff.base[most[0]]) ? diff.base[most[0]] : NO_FILE;
}

/* Files in which nothing changed come without rows. */
function readDiff(diff) {
  const isShown = (file) => file.rows.length > 0;
  const gone = new Set(diff.base.filter((file) => isShown(file) && file.rows[0].inFile === undefined));
  diff.pairs = diff.new.filter(isShown).map((file) => ({ name: file.name, base: baseOf(diff, file, gone), new: file }));
  for (const file of gone) diff.pairs.push({ name: file.name, base: file, new: NO_FILE });
  diff.pairAt = nameFiles(diff.pairs);
  for (const pair of diff.pairs) {
    const rows = [...pair.base.rows, ...pair.new.rows].filter((row) => row.number);
    const sum = (sign) => rows.reduce((total, row) => total + Math.max(sign * (row.delta || 0), 0), 0);
    /* An edited line that has a partner is there on both sides. */
    const edits = rows.filter((row) => row.edited).reduce((count, row) => count + (row.at ? 0.5 : 1), 0);
    Object.assign(pair, { grew: sum(1), fell: sum(-1), edits: Math.ceil(edits) });
    if (pair.new !== NO_FILE) pair.new.pair = pair;
  }
  diff.figure = (value) => (diff.metric === "time" ? time(value) || "0" : short(value));
  diff.signed = (delta) => (delta ? `${delta > 0 ? "+" : "−"}${diff.figure(Math.abs(delta))}` : "");
  return diff;
}

function pairColumns(diff) {
  const sum = (key, title, sign) => ({
    key,
    title,
    kind: "figure.change",
    value: (pair) => pair[key],
    cell: (pair) => el(`span.${key}`, diff.signed(sign * pair[key])),
  });
  const name = (pair) => link("source", { file: pair.key }, pair.name, pair.new === NO_FILE && " (removed)");
  return [
    sum("grew", "grew", 1),
    sum("fell", "improved", -1),
    { key: "edits", title: "edits", kind: "figure", value: (pair) => pair.edits, cell: (pair) => exact(pair.edits) },
    { key: "file", title: "file", kind: "wide", ascending: true, value: (pair) => pair.name, cell: name },
  ];
}

function findingsCard(diff, { title, findings }) {
  const place = ({ file, number, place: text }) => {
    const pair = file !== null && diff.new[file].pair;
    return el("bdi", pair ? placeLink(pair, number) : text);
  };
  const delta = (finding) => el(`b.${finding.delta[0] === "+" ? "grew" : "fell"}`, finding.delta);
  const columns = [
    { title: "change", kind: "figure.change", cell: delta },
    { title: "of total", kind: "figure.change", cell: (finding) => finding.share },
    { title: "line", kind: "place", cell: place },
    { title: "why", kind: "why", cell: (finding) => el("span", { title: finding.why }, finding.why) },
    { title: "source", kind: "wide", cell: (finding) => el("code", finding.text) },
  ];
  return findings.length > 0 && card(title, shortTable(columns.slice(findings[0].delta ? 0 : 2), findings));
}

function diffOverview(diff) {
  const most = Math.max(diff.baseTotal, diff.newTotal);
  const total = (name, value, kind) => [el("span", name), bar(value / most, kind), el("b", diff.figure(value))];
  const trend = diff.newTotal > diff.baseTotal ? "grew" : "fell";
  const files = shortTable(pairColumns(diff), ranked(diff.pairs, (pair) => pair.grew).slice(0, 8));
  const element = el(
    ".sheet",
    el(
      `section.card.verdict${diff.failed ? ".failed" : ""}`,
      el("h1", diff.sentences[0]),
      diff.sentences.slice(1).map((sentence) => el("p", sentence)),
      el(".totals", total("base", diff.baseTotal, "part4"), total("new", diff.newTotal, trend))
    ),
    diff.lists.map((list) => findingsCard(diff, list)),
    diff.pairs.length > 0 && card(["Changed files", link("files", {}, "All changed files")], files)
  );
  return { element };
}

function diffFilesView(diff, state) {
  const words = (pair) => pair.name;
  return longTable({ noun: "changed files", columns: pairColumns(diff), rows: diff.pairs, words, sort: "grew" }, state);
}
