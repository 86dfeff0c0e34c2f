/* Making elements and links. Strings only ever become text nodes. */
/* exported el, link, readData, address, remember, searchBox, card, nameFiles, placeLink, bar */
"use strict";

/* el("a.place", { href }, "text", child): the properties are optional; empty children are dropped. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function readData(id) {
  const element = document.getElementById(id);
  return element && JSON.parse(element.textContent);
}

/* All state is in the address, "#view?key=value", so that any view can be pasted to a colleague. */
function address(view, state = {}) {
  const query = String(new URLSearchParams(Object.entries(state).filter(([, value]) => value)));
  return `#${view}${query && "?"}${query.replaceAll("%2F", "/")}`;
}

function link(view, state, ...children) {
  return el("a", { href: address(view, state) }, ...children);
}

function placeLink(file, line, ...children) {
  const anchor = link("source", { file: file.key, line }, children.length ? children : `${file.label}:${line}`);
  anchor.title = `${file.name}:${line}`;
  return anchor;
}

/* Changes the address without drawing the view again or adding to the history. */
function remember(state, changes) {
  Object.assign(state, changes);
  history.replaceState(null, "", address(location.hash.slice(1).split("?")[0], state));
}

/* Gives each file the key by which links name it, and a label: its name without the folder, if that
 * tells it from the others. Names that differ only in invalid bytes look alike. */
function nameFiles(files) {
  const byKey = new Map();
  const baseName = (file) => file.name.split("/").pop();
  const uses = new Map();
  for (const file of files) uses.set(baseName(file), (uses.get(baseName(file)) || 0) + 1);
  files.forEach((file, index) => {
    file.label = uses.get(baseName(file)) > 1 ? file.name : baseName(file);
    file.key = byKey.has(file.name) ? `${file.name}\t${index}` : file.name;
    byKey.set(file.key, file);
  });
  return byKey;
}

function searchBox(placeholder, state, changed) {
  const box = el("input", { type: "search", placeholder, ariaLabel: placeholder, value: state.q || "" });
  box.oninput = () => {
    remember(state, { q: box.value });
    changed();
  };
  return box;
}

function card(title, ...children) {
  return el("section.card", el("h2", title), ...children);
}

function bar(share, kind) {
  const filled = el(`span.${kind}`);
  filled.style.width = `${100 * Math.min(share, 1)}%`;
  return el("span.bar", filled);
}
