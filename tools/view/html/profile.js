/* Reads the data that tools/view/html.c writes, and links it up. Times are in nanoseconds. */
/* global nameFiles */
/* exported readProfile */
"use strict";

const FIGURES = ["runs", "instructions", "cost", "total", "wait"];
const RATIOS = ["linesRan", "branchesRan", "functionsRan"];

function figuresOf(profile, [runs, instructions, cost, total, wait]) {
  const perRun = runs && cost && !profile.countsApart ? cost / runs : null;
  return { runs, instructions, cost, total, wait, perRun };
}

function knownSum(items, key) {
  return items.reduce((sum, item) => (item[key] === null ? sum : sum + item[key]), null);
}

function readFunctions(profile) {
  profile.functions = profile.functions.map(([name, fullName, isUser, file, number, ...figures], index) => ({
    ...figuresOf(profile, figures),
    index,
    name,
    fullName: fullName || name,
    isUser,
    file: profile.files[file],
    number,
    lines: [],
    callers: [],
    callees: [],
  }));
}

function readLines(profile, file) {
  file.lineAt = new Map();
  file.lines = file.lines.map(([number, owner, ...rest]) => {
    const [branches, sampled] = rest.slice(FIGURES.length);
    const line = figuresOf(profile, rest);
    Object.assign(line, { file, number, owner: profile.functions[owner], branches }, sampled);
    file.lineAt.set(number, line);
    if (line.owner) line.owner.lines.push(line);
    return line;
  });
  for (const key of FIGURES) file[key] = knownSum(file.lines, key);
}

function readCalls(profile) {
  for (const [from, to, calls, total, ...places] of profile.calls) {
    const [caller, callee] = [profile.functions[from], profile.functions[to]];
    const sites = places.map(([file, number, calls, total]) => ({ file: profile.files[file], number, calls, total }));
    const edge = { caller, callee, calls, total, sites };
    caller.callees.push(edge);
    callee.callers.push(edge);
  }
}

/* The tree comes breadth first, each branch with the number of its children. */
function readTree(profile) {
  const branches = profile.tree.map(([owner, self, total], index) => ({
    owner: profile.functions[owner],
    self,
    total,
    index,
  }));
  let next = 1;
  branches.forEach((branch, index) => {
    branch.children = branches.slice(next, (next += profile.tree[index][3]));
    for (const child of branch.children) child.parent = branch;
  });
  profile.tree = branches;
}

function readProfile(profile) {
  profile.fileAt = nameFiles(profile.files);
  readFunctions(profile);
  for (const file of profile.files) readLines(profile, file);
  readCalls(profile);
  readTree(profile);
  profile.lines = profile.files.flatMap((file) => file.lines);
  profile.userFunctions = profile.functions.filter((item) => item.isUser);
  /* By counts, a function weighs what its lines ran, not how often it was called. */
  for (const item of profile.userFunctions) item.lineRuns = knownSum(item.lines, "runs");
  for (const key of RATIOS)
    profile[key] = [0, 1].map((part) => profile.files.reduce((sum, file) => sum + file[key][part], 0));
  return profile;
}
