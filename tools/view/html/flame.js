/* The flame graph: callers above their callees, each as wide as its time. */
/* global address, el, functionLink, heatOf, link, mostOf, placeLink, searchBox, share, time */
/* exported flameGlimpse, flameView */
"use strict";

const NARROWEST = 0.002;
const FRAME_PIXELS = 20;

const branchName = (branch) => (branch.owner ? branch.owner.name : "all");

/* A frame's name leads to its source, and the rest of it zooms in. */
function frameOf(profile, branch, state, hottest) {
  const owner = branch.owner;
  const figures = `${share(branch.total, profile.cpu)}, ${time(branch.total)}`;
  const kind = owner?.isUser ? heatOf(branch.self, hottest) : "outside";
  const name = owner ? functionLink(owner) : el("span", "all");
  const title = `${owner ? owner.fullName : "all"}\n${figures}; ${time(branch.self) || "none"} of it its own`;
  const frame = el(`.frame.${kind}`, { title }, name, el("span.size", share(branch.total, profile.cpu)));
  name.removeAttribute("title");
  frame.classList.toggle("faded", Boolean(state.q) && !isFound(branch, state));
  frame.onclick = (event) => {
    if (!event.target.closest("a")) location.hash = address("flame", { zoom: branch.index, q: state.q });
  };
  return frame;
}

function isFound(branch, state) {
  return Boolean(branch.owner) && branch.owner.fullName.toLowerCase().includes(state.q.toLowerCase());
}

/* Where the graph first forks, or spends time of its own. */
function endOfTrunk(branch) {
  while (branch.children.length && branch.children[0].total > 0.98 * branch.total) branch = branch.children[0];
  return branch;
}

/* For the overview: just the last frames of the trunk, which may be long. */
function flameGlimpse(profile) {
  return flameGraph(profile, { zoom: endOfTrunk(profile.tree[0]).index }, 2);
}

function flameGraph(profile, state, mostAbove = Infinity) {
  const top = profile.tree[Number(state.zoom)] || profile.tree[0];
  const hottest = mostOf(profile.tree, "self");
  const graph = el(".flame");
  const above = [];
  let deepest = 0;
  const add = (branch, depth, left, width) => {
    const frame = frameOf(profile, branch, state, hottest);
    Object.assign(frame.style, { top: `${depth * FRAME_PIXELS}px`, left: `${100 * left}%`, width: `${100 * width}%` });
    frame.classList.toggle("narrow", width < 0.02);
    frame.classList.toggle("roomy", width > 0.1);
    graph.append(frame);
    deepest = Math.max(deepest, depth);
  };
  for (let branch = top.parent; branch && above.length < mostAbove; branch = branch.parent) above.push(branch);
  above.reverse().forEach((branch, depth) => add(branch, depth, 0, 1));
  for (const queue = [[top, above.length, 0]]; queue.length; ) {
    const [branch, depth, start] = queue.pop();
    let left = start;
    add(branch, depth, left, branch.total / top.total);
    for (const child of branch.children) {
      if (child.total / top.total >= NARROWEST) queue.push([child, depth + 1, left]);
      left += child.total / top.total;
    }
  }
  graph.style.height = `${(deepest + 1) * FRAME_PIXELS}px`;
  return graph;
}

/* The time below matching frames, each sample once. */
function timeFound(profile, state) {
  let sum = 0;
  for (const queue = [profile.tree[0]]; queue.length; ) {
    const branch = queue.pop();
    if (isFound(branch, state)) sum += branch.total;
    else for (const child of branch.children) queue.push(child);
  }
  return sum;
}

function flameView(profile, state) {
  const zoomed = profile.tree[Number(state.zoom)];
  const owner = zoomed?.owner;
  const holder = el(".sheet");
  const found = el("span.count", { role: "status" });
  const draw = () => {
    holder.replaceChildren(flameGraph(profile, state));
    found.textContent = state.q ? `${share(timeFound(profile, state), profile.cpu) || "none"} of the time` : "";
  };
  const tools = el(
    ".tools",
    searchBox("Search functions", state, draw),
    found,
    owner && [el("b", branchName(zoomed)), owner.file && placeLink(owner.file, owner.number)],
    owner && link("flame", {}, "Zoom out"),
    el("span.keys", "Click a name for its source, or beside it to zoom. Colour is a frame's own time.")
  );
  return { element: el(".fill", tools, holder), start: draw };
}
