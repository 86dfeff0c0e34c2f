/* The first view: where the time went, what ran, and what is hottest. */
/* global bar, card, counted, el, exact, fileColumns, flameGlimpse, functionColumns, functionSort, lineColumns, link,
   percentRan, ranked, share, short, shortTable, time */
/* exported overview */
"use strict";

function timeCard(profile) {
  const parts = [
    ["your code", profile.user],
    ["libraries", profile.library],
    ["kernel", profile.kernel],
    ["counters", profile.counters],
    ["unattributed", profile.unattributed - profile.counters],
  ]
    .map(([name, ns], index) => ({ name, ns, kind: `part${index}` }))
    .filter((part) => profile.sampled && part.ns > 0);
  const piece = ({ ns, kind }) => {
    const element = el(`span.${kind}`);
    element.style.flexGrow = (100 * ns) / profile.cpu;
    return element;
  };
  const facts = [
    counted(profile.runs, "run"),
    profile.sampled && profile.samples !== null && counted(profile.samples, "sample"),
    profile.wait && `${time(profile.wait)} waiting`,
  ];
  const legend = ({ name, ns, kind }) => el("span", el(`i.${kind}`), `${name} ${share(ns, profile.cpu)}`);
  return el(
    "section.card.time",
    el("h2", "CPU time"),
    el("p.big", time(profile.cpu) || "not measured", el("small", facts.filter(Boolean).join(", "))),
    parts.length > 0 && [el(".bar", parts.map(piece)), el("p.legend", parts.map(legend))]
  );
}

function ratioCard(title, [ran, all], more) {
  const missed = ran < all && more(exact(all - ran));
  return (
    all > 0 &&
    card(
      title,
      el("p.big", percentRan([ran, all]), el("small", `${exact(ran)} of ${exact(all)}`)),
      bar(ran / all, "ran"),
      el("p.legend", missed)
    )
  );
}

function instructionsCard({ instructions }) {
  const note = `${exact(instructions)}, not counting libraries'`;
  return instructions !== null && card("Instructions", el("p.big", short(instructions)), el("p.legend", note));
}

function topCard(title, view, columns, rows, key, count) {
  const top = ranked(rows.filter((row) => row[key] > 0), (row) => row[key]).slice(0, count);
  return top.length > 0 && card([title, link(view, {}, `All ${view}`)], shortTable(columns, top));
}

function overview(profile) {
  const { heat, sort } = profile;
  const lineKeys = ["cost", sort === "total" && sort, "wait", "runs", "perRun", "instructions"].filter(Boolean);
  const lines = lineColumns(profile, lineKeys);
  const functions = functionColumns(profile, heat === "cost" ? [heat, "total", "runs"] : ["instructions", "runs"]);
  const files = fileColumns(profile, [heat], ["lines"]);
  const element = el(
    ".sheet",
    profile.warnings.map((warning) => el("p.warning", warning)),
    el(
      ".cards",
      timeCard(profile),
      instructionsCard(profile),
      ratioCard("Lines run", profile.linesRan, (count) => link("lines", { only: "never run" }, `${count} never run`)),
      ratioCard("Branches taken", profile.branchesRan, (count) =>
        link("lines", { only: "with an untaken branch" }, `${count} never taken`)
      ),
      ratioCard("Functions called", profile.functionsRan, (count) =>
        link("functions", { only: "never called" }, `${count} never called`)
      )
    ),
    topCard("Hottest lines", "lines", lines, profile.lines, sort, 12),
    el(
      ".cards.halves",
      topCard("Hottest functions", "functions", functions, profile.userFunctions, functionSort(heat), 8),
      topCard("Hottest files", "files", files, profile.files, heat, 8)
    ),
    profile.tree[0].total > 0 &&
      card(["Flame graph", link("flame", {}, "Whole graph")], el(".glimpse", flameGlimpse(profile))),
    profile.hints.map((hint) => el("p.note", hint))
  );
  return { element };
}
