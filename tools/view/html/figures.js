/* Figures as text, written as the terminal report writes them. Unknown, null, gives no text. */
/* exported exact, short, time, share, percentRan, heatOf, counted */
"use strict";

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

function scaled(value, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
  return `${value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0)} ${units[unit]}`;
}

function short(count) {
  if (count === null) return "";
  return count < 100000 ? GROUPED.format(count) : scaled(count, ["", "k", "M", "G", "T", "P", "E"]);
}

/* Beyond 2^53 the last digits are lost on the way here, so they are not shown. */
function exact(count) {
  return count === null || count > Number.MAX_SAFE_INTEGER ? short(count) : GROUPED.format(count);
}

function counted(count, noun) {
  return `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function time(ns) {
  return ns ? scaled(ns, ["ns", "µs", "ms", "s"]) : "";
}

function share(part, all) {
  if (!part || !all) return "";
  const percent = (100 * part) / all;
  return percent < 0.05 ? "<0.1%" : `${percent.toFixed(percent < 99.95 ? 1 : 0)}%`;
}

/* Neither 0% nor 100% is reached by rounding. */
function percentRan([ran, all]) {
  if (!all) return "";
  const percent = Math.round((100 * ran) / all);
  return `${ran > 0 && ran < all ? Math.min(Math.max(percent, 1), 99) : percent}%`;
}

/* The class for a step of heat, heat0 to heat5; each step holds a third of the next. */
function heatOf(value, most) {
  return `heat${value > 0 ? Math.max(1, 5 - Math.floor(Math.log(most / value) / Math.log(3))) : 0}`;
}
