/* All that is known of one line and of one function, with its callers and callees. */
/* global el, exact, functionLink, placeLink, ranked, share, short, time */
/* exported lineDetails, functionDetails, functionView */
"use strict";

const MOST_CALLS = 200;
const MOST_SITES = 8;

function factList(facts) {
  const fact = ([name, value]) => [el("dt", { title: name }, name), el("dd", value)];
  return el("dl", facts.filter(([, value]) => value).flatMap(fact));
}

function figureFacts(profile, item, noun) {
  const timeOf = (ns) => ns && `${share(ns, profile.cpu)}, ${time(ns)}`;
  return [
    ["cost", timeOf(item.cost)],
    ["sampling error", item.error && `±${(100 * item.error).toFixed(1)} points`],
    [`in ${item.callee}`, item.callee && timeOf(item.calleeCost)],
    ["total", item.total > item.cost && timeOf(item.total)],
    ["wait", time(item.wait)],
    [`${noun}s`, exact(item.runs)],
    [`per ${noun}`, time(item.perRun)],
    ["instructions", exact(item.instructions)],
  ];
}

/* Each call has the function at its `other` end, its calls and total, and maybe its sites. */
function callList(profile, kind, title, calls) {
  const siteLink = (site) => placeLink(site.file, site.number, String(site.number));
  const row = ({ other, calls: count, total, sites = [] }) => {
    const known = sites.filter((site) => site.file && site.number);
    return el(
      "li",
      el("span.who", functionLink(other)),
      el("span.figure", count === 0 ? "never" : count && `${short(count)} ×`),
      el("b.figure", share(total, profile.cpu)),
      known.length > 0 &&
        el("span.sites", "at", known.slice(0, MOST_SITES).map(siteLink), known.length > MOST_SITES && "…")
    );
  };
  if (!calls.length) return null;
  const sorted = ranked(ranked(calls, (call) => call.calls), (call) => call.total);
  const more = calls.length > MOST_CALLS && el("li", `and ${exact(calls.length - MOST_CALLS)} more`);
  return el(`.${kind}`, el("h3", title), el("ul", sorted.slice(0, MOST_CALLS).map(row), more));
}

function lineDetails(profile, line) {
  const branches = line.branches.map((count) => (count === 0 ? "never" : exact(count) || "unknown"));
  const isHere = (site) => site.file === line.file && site.number === line.number;
  const calls = (line.owner ? line.owner.callees : []).flatMap(({ callee, sites }) =>
    sites.filter(isHere).map((site) => ({ ...site, other: callee }))
  );
  return el(
    "section",
    el("h2", `Line ${line.number}`),
    factList([...figureFacts(profile, line, "run"), ["branches", branches.join(" | ")]]),
    callList(profile, "calls", "Calls from this line", calls)
  );
}

function functionDetails(profile, item) {
  return el(
    "section",
    el("h2", functionLink(item)),
    item.fullName !== item.name && el("details", el("summary", "full name"), el("p.signature", item.fullName)),
    item.isUser ? factList(figureFacts(profile, item, "call")) : el("p.signature", "Outside your code."),
    callList(profile, "callers", "Callers", item.callers.map((edge) => ({ ...edge, other: edge.caller }))),
    callList(profile, "callees", "Callees", item.callees.map((edge) => ({ ...edge, other: edge.callee })))
  );
}

/* For a function that has no source to stand beside. */
function functionView(profile, state) {
  const item = profile.functions[Number(state.function)];
  return item && { element: el(".sheet", el(".card.details.alone", functionDetails(profile, item))) };
}
