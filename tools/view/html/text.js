/* The text of source files, read when first needed, and coloured if it is C or C++. */
/* global el, readData */
/* exported textOf, codeOf, numbersOf, widthOf */
"use strict";

const MOST_COLUMNS = 2000;
const C_FAMILY = /\.([ch](c|h|pp|xx|\+\+)?|inc|inl|ipp|tcc)$/i;
const KEYWORDS = `auto bool break case catch char class const constexpr continue default delete do double
  else enum extern float for goto if inline int long namespace new operator private protected public register
  return short signed sizeof static struct switch template this throw try typedef typename union unsigned
  using virtual void volatile while`.split(/\s+/);
const TOKEN_KINDS = ["comment", "literal", "keyword"];
const TOKEN = new RegExp(
  [
    /(\/\*.*?(?:\*\/|$)|\/\/.*)/.source,
    /("(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|\b\d[\w.']*)/.source,
    `(^ *# *\\w+|\\b(?:${KEYWORDS.join("|")})\\b)`,
  ].join("|"),
  "g"
);

/* The lines of a file; none if its text is absent. */
function textOf(file) {
  file.textLines ??= file.text ? readData(file.text).split("\n") : [];
  return file.textLines;
}

/* The line numbers to show: all of the text, and then those that have figures but no text. */
function numbersOf(file, lines) {
  const count = textOf(file).length;
  return textOf(file)
    .map((text, index) => index + 1)
    .concat(lines.map((line) => line.number).filter((number) => number > count));
}

function widthOf(file) {
  return Math.min(textOf(file).reduce((most, text) => Math.max(most, text.length), 0), MOST_COLUMNS) + 1;
}

function endsInComment(text, startsInComment) {
  if (!text.includes(startsInComment ? "*/" : "/*")) return startsInComment;
  const tokens = ((startsInComment ? "/*" : "") + text.slice(0, MOST_COLUMNS)).match(TOKEN);
  const last = tokens.at(-1);
  return text.length <= MOST_COLUMNS && last.startsWith("/*") && !last.slice(2).endsWith("*/");
}

function startsInComment(file, number) {
  const known = (file.inComment ??= [false]);
  const lines = textOf(file);
  for (let i = known.length - 1; i < number - 1; i++) known.push(endsInComment(lines[i], known[i]));
  return known[number - 1];
}

/* One line as an element; `trim` drops its indent. */
function codeOf(file, number, trim) {
  let text = textOf(file)[number - 1];
  if (!text) return el("code");
  if (trim) text = text.trim();
  if (text.length > MOST_COLUMNS) text = `${text.slice(0, MOST_COLUMNS)}…`;
  if (!C_FAMILY.test(file.name)) return el("code", text);
  const opening = startsInComment(file, number) ? "/*" : "";
  const code = el("code");
  let done = opening.length;
  text = opening + text;
  for (const match of text.matchAll(TOKEN)) {
    const kind = TOKEN_KINDS.find((name, index) => match[index + 1]);
    const start = Math.max(match.index, done);
    code.append(text.slice(done, start));
    done = match.index + match[0].length;
    code.append(el(`span.${kind}`, text.slice(start, done)));
  }
  code.append(text.slice(done));
  return code;
}
