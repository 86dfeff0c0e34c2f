/* Starts the page, and shows the view that the address names. */
/* global diffFilesView, diffOverview, el, filesView, flameView, functionsView, functionView, linesView, link,
   overview, readData, readDiff, readProfile, sidesView, sourceView */
"use strict";

/* A view gives its element, and maybe a title, keys, and what to do once it is in the page. */
function readReport() {
  const diff = readData("diff");
  if (diff) {
    const views = [["overview", diffOverview, "Overview"], ["files", diffFilesView, "Files"], ["source", sidesView]];
    return [readDiff(diff), views];
  }
  const profile = readProfile(readData("profile"));
  const views = [
    ["overview", overview, "Overview"],
    ["lines", linesView, "Lines"],
    ["functions", functionsView, "Functions"],
    ["files", filesView, "Files"],
    profile.tree[0].total > 0 && ["flame", flameView, "Flame graph"],
    ["source", sourceView],
    ["function", functionView],
  ];
  return [profile, views.filter(Boolean)];
}

function startPage() {
  const [report, views] = readReport();
  const main = document.getElementById("view");
  const root = document.documentElement;
  let view;

  function show() {
    const [, name, query] = /^#?([^?]*)\??(.*)/.exec(location.hash);
    const current = views.find(([key]) => key === (name || "overview"));
    const tab = ([key, make, title]) =>
      Object.assign(link(key, {}, title), { ariaCurrent: current && make === current[1] ? "page" : null });
    view = current?.[1](report, Object.fromEntries(new URLSearchParams(query))) || {
      element: el(".sheet", el("p.warning", "This link names something that is not in this report.")),
    };
    document.title = [view.title, report.program, "linecost"].filter(Boolean).join(" · ");
    document.getElementById("tabs").replaceChildren(...views.filter(([, , title]) => title).map(tab));
    main.replaceChildren(view.element);
    view.start?.();
  }

  function press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("input, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const box = event.key === "/" && main.querySelector("input");
    const action = box ? () => (box.focus(), box.select()) : view.keys?.get(event.key);
    if (!action) return;
    event.preventDefault();
    action();
  }

  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.onchange = () => root.classList.toggle("dark", dark.matches);
  dark.onchange();
  document.getElementById("theme").onclick = () => root.classList.toggle("dark");
  document.getElementById("program").textContent = report.program || "linecost";
  addEventListener("hashchange", show);
  addEventListener("keydown", press);
  show();
}

startPage();
