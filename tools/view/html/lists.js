/* The columns of lines, functions and files, and the views that list them all. */
/* global bar, codeOf, el, exact, heatOf, link, longTable, percentRan, placeLink, share, short, textOf, time */
/* exported figureColumns, functionLink, functionSort, isUnrun, hasUntaken, lineColumns, functionColumns,
   fileColumns, linesView, functionsView, filesView, mostOf, ALL_FIGURES */
"use strict";

const isUnrun = (line) => line.runs === 0 && !line.cost;
const hasUntaken = (line) => line.runs !== 0 && line.branches.includes(0);
const mostOf = (rows, key) => rows.reduce((most, row) => Math.max(most, row[key]), 0);

function countCell(count) {
  return el("span", { title: exact(count) }, short(count));
}

/* A line that cost time but never ran had its code merged with another's by the optimiser. */
function runsCell(row) {
  if (row.runs !== 0) return countCell(row.runs);
  return row.cost && row.branches
    ? el("span.never", { title: "Never ran. The optimiser merged its code with that of a line that did." }, "merged")
    : el("span.never", "never");
}

/* Those of the named columns for which some row has a figure. The one that heat goes by is coloured,
 * against the hottest of `scale`. */
function figureColumns(profile, rows, keys, { runsTitle = "runs", scale = rows } = {}) {
  const timeShare = (ns) => el("span", { title: time(ns) }, share(ns, profile.cpu));
  const all = {
    cost: ["cost", (row) => timeShare(row.cost), "Own time, and the library and kernel time that it caused"],
    total: ["total", (row) => timeShare(row.total), "Cost, and that of your functions that it called"],
    wait: ["wait", (row) => time(row.wait), "Time that threads spent blocked here"],
    runs: [runsTitle, runsCell],
    lineRuns: ["line runs", (row) => countCell(row.lineRuns), "The runs of all its lines"],
    perRun: [runsTitle === "calls" ? "per call" : "per run", (row) => time(row.perRun)],
    instructions: ["instructions", (row) => countCell(row.instructions)],
  };
  const hotKey = keys.includes("lineRuns") ? functionSort(profile.heat) : profile.heat;
  const isCount = (key) => key === "runs" || key === "instructions";
  return keys
    .filter((key) => rows.some((row) => (isCount(key) ? row[key] !== null : row[key])))
    .map((key) => {
      const [title, plain, help] = all[key];
      const most = key === hotKey && mostOf(scale, key);
      const hot = (row) => el(`span.heat.${heatOf(row[key], most)}`, plain(row));
      return { key, title, help, kind: `figure.${key}`, value: (row) => row[key], cell: key === hotKey ? hot : plain };
    });
}

function functionSort(key) {
  return key === "runs" ? "lineRuns" : key;
}

function textColumn(key, kind, value, cell) {
  return { key, title: key, kind, value, cell, ascending: true };
}

function placeColumn(title) {
  const value = (row) => (row.file ? `${row.file.label} ${String(row.number).padStart(10)}` : null);
  return textColumn(title, "place", value, (row) => row.file && el("bdi", placeLink(row.file, row.number)));
}

/* Leads to the function's source, where its callers and callees are too. */
function functionLink(item) {
  const name = item.file
    ? link("source", { file: item.file.key, line: item.number, function: String(item.index) }, item.name)
    : link("function", { function: String(item.index) }, item.name);
  name.title = item.fullName;
  return name;
}

const lineText = (line) => (textOf(line.file)[line.number - 1] || "").trim();

function lineColumns(profile, keys) {
  const callee = (line) =>
    line.callee &&
    line.calleeCost >= 0.05 * line.cost &&
    el("span.callee", `→ ${line.callee} ${Math.round((100 * line.calleeCost) / line.cost)}%`);
  const owner = (line) => (line.owner ? line.owner.name : null);
  return [
    ...figureColumns(profile, profile.lines, keys),
    placeColumn("line"),
    textColumn("function", "name", owner, (line) => line.owner && functionLink(line.owner)),
    textColumn("source", "wide.excerpt", lineText, (line) => [codeOf(line.file, line.number, true), callee(line)]),
  ];
}

function functionColumns(profile, keys) {
  const wanted = profile.heat === "runs" ? ["lineRuns", ...keys] : keys;
  return [
    ...figureColumns(profile, profile.userFunctions, wanted, { runsTitle: "calls" }),
    textColumn("function", "wide", (item) => item.name, functionLink),
    placeColumn("place"),
  ];
}

function fileColumns(profile, keys, ratios) {
  const ratioColumn = (noun) => {
    const key = `${noun}Ran`;
    const value = (file) => (file[key][1] ? file[key][0] / file[key][1] : null);
    const cell = (file) =>
      value(file) !== null &&
      el("span", { title: file[key].map(exact).join(" of ") }, percentRan(file[key]), bar(value(file), "ran"));
    return profile[key][1] && { key, title: `${noun} run`, kind: "figure.ratio", value, cell };
  };
  const name = (file) => el("bdi", { title: file.name }, link("source", { file: file.key }, file.name));
  return [
    ...figureColumns(profile, profile.files, keys, { runsTitle: "line runs" }),
    textColumn("file", "wide", (file) => file.name, name),
    ...ratios.map(ratioColumn).filter(Boolean),
  ];
}

const ALL_FIGURES = ["cost", "total", "wait", "runs", "perRun", "instructions"];

function linesView(profile, state) {
  const filters = {};
  if (profile.linesRan[1]) filters["never run"] = (line) => line.runs === 0;
  if (profile.branchesRan[1]) filters["with an untaken branch"] = hasUntaken;
  const words = (line) => `${line.file.name}:${line.number} ${line.owner ? line.owner.name : ""} ${lineText(line)}`;
  const columns = lineColumns(profile, ALL_FIGURES);
  return longTable({ noun: "lines", columns, rows: profile.lines, words, sort: profile.sort, filters }, state);
}

function functionsView(profile, state) {
  const filters = profile.functionsRan[1] ? { "never called": (item) => item.runs === 0 } : {};
  const words = (item) => `${item.fullName} ${item.file ? item.file.name : ""}`;
  const columns = functionColumns(profile, ALL_FIGURES);
  const sort = profile.heat === "runs" ? functionSort(profile.sort) : profile.sort;
  return longTable({ noun: "functions", columns, rows: profile.userFunctions, words, sort, filters }, state);
}

function filesView(profile, state) {
  const columns = fileColumns(profile, ["cost", "wait", "runs", "instructions"], ["lines", "branches", "functions"]);
  const words = (file) => file.name;
  return longTable({ noun: "files", columns, rows: profile.files, words, sort: profile.heat }, state);
}
