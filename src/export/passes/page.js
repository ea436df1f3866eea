"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = id => document.getElementById(id);
const ROW = 18;
const LARGEST_GRAPH = 150;
const HUES = [48, 190, 330, 110, 270, 20, 215];

// Everything that can be followed has a key: "v3", "b1" or "line 7". One rule colours them all.
const highlights = new Map();
const rules = document.head.appendChild(document.createElement("style"));

function highlight(key) {
  const free = HUES.find(hue => ![...highlights.values()].includes(hue)) ?? HUES[0];
  if (key === undefined) highlights.clear();
  else if (!highlights.delete(key)) highlights.set(key, free);
  rules.textContent = [...highlights].map(([key, hue]) => {
    const colour = `hsl(${hue} 95% 55% / 45%)`;
    return `[data-key="${key}"] { background: ${colour}; fill: ${colour} !important; }`;
  }).join("\n");
}

function make(tag, attributes, ...children) {
  const isDrawn = ["svg", "rect", "path", "text"].includes(tag);
  const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value != null) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) node.append(child);
  return node;
}

function codeLine([text, sourceLine], ...classes) {
  if (/^\s*[#;]/.test(text)) classes.push("note");
  if (/^b\d+/.test(text)) classes.push("label");
  const parts = text.split(/\b([vb]\d+)\b/).map((part, index) =>
    index % 2 ? make("span", { class: "token", "data-key": part }, part) : part);
  return make("div", { class: ["line", ...classes].join(" "), "data-key": sourceLine && `line ${sourceLine}` }, parts);
}

// A column is filled when it is first opened.
function column(title, about, isOpen, fill, kind = "") {
  const [button, body] = [make("button", { title: about }, title), make("div", {})];
  const section = make("section", { class: kind }, button, make("p", {}, about), body);
  section.fold = isFolded => {
    if (!isFolded && !body.hasChildNodes()) for (const node of fill()) body.append(node);
    section.classList.toggle("folded", isFolded);
    button.setAttribute("aria-expanded", !isFolded);
  };
  button.onclick = () => section.fold(!section.classList.contains("folded"));
  section.fold(!isOpen);
  return section;
}

// Each block lies below all that jump forward to it. An edge that skips rows goes round the side.
function graph(blocks) {
  const [WIDTH, HEIGHT, ACROSS, DOWN, MARGIN] = [34, 16, 46, 30, 44];
  const nodes = new Map(blocks.map((block, index) => [block.label, { ...block, index, row: 0 }]));
  const rows = [];
  for (const node of nodes.values()) {
    (rows[node.row] ??= []).push(node);
    node.next = node.next.map(label => nodes.get(label)).filter(Boolean);
    for (const next of node.next) if (next.index > node.index) next.row = Math.max(next.row, node.row + 1);
  }
  const width = Math.max(...rows.map(row => row.length)) * ACROSS + 2 * MARGIN;
  rows.forEach((row, y) => row.forEach((node, x) => {
    [node.x, node.y] = [width / 2 + (x - (row.length - 1) / 2) * ACROSS, y * DOWN + HEIGHT];
  }));
  const edge = (from, to) => {
    const [isBack, span] = [to.index <= from.index, Math.abs(to.row - from.row)];
    const [y0, y1] = [from.y + HEIGHT / 2, to.y - HEIGHT / 2];
    if (!isBack && span === 1) return [
      make("path", { d: `M${from.x} ${y0} C${from.x} ${y0 + 6} ${to.x} ${y1 - 10} ${to.x} ${y1 - 3}` }),
      make("path", { class: "head", d: `M${to.x} ${y1} l-3 -5 h6z` })];
    const side = from.x + to.x < width || isBack && from.x + to.x === width ? -1 : 1;
    const [x0, x1] = [from.x + side * WIDTH / 2, to.x + side * WIDTH / 2];
    const bend = (side < 0 ? Math.min(x0, x1) : Math.max(x0, x1)) + side * Math.min(MARGIN + 8, 18 + 7 * span);
    return [
      make("path", { class: isBack ? "back" : null, d: `M${x0} ${from.y + 3} C${bend} ${from.y + 9} ${bend} ${to.y - 4} ${x1} ${to.y - 3}` }),
      make("path", { class: "head", d: `M${x1} ${to.y - 3} l${5 * side} -3 v6z` })];
  };
  const all = [...nodes.values()];
  return make("svg", { class: "graph", width, height: rows.length * DOWN + 4, role: "img", "aria-label": "Control-flow graph" },
    all.map(node => node.next.map(next => edge(node, next))),
    all.map(({ x, y, label }) => [
      make("rect", { x: x - WIDTH / 2, y: y - HEIGHT / 2, width: WIDTH, height: HEIGHT, rx: 4, "data-key": label }),
      make("text", { x, y }, label)]));
}

const linesOf = version => version.blocks.flatMap(block => block.lines);

function code(before, version, after) {
  // A line that defines a value lives on as long as some line does, whatever its operands become.
  const identity = ([text]) => text.match(/^\s*(v\d+ =|b\d+|jump|return|if|unreachable)/)?.[1] ?? text;
  const earlier = before && new Set(linesOf(before).map(([text]) => text));
  const later = after && new Set(linesOf(after).map(identity));
  const lines = linesOf(version).map(line =>
    codeLine(line, earlier && !earlier.has(line[0]) ? "added" : "", later && !later.has(identity(line)) ? "doomed" : ""));
  const hasGraph = version.blocks.length > 1 && version.blocks.length <= LARGEST_GRAPH;
  return [...(hasGraph ? [graph(version.blocks)] : []), make("div", { class: "version" }, lines)];
}

// One lane for each register and slot, beside the code. Notes take no row.
function intervals(stays, lines) {
  const LANE = 42;
  const isShown = lines.map(([text]) => !/^\s*#/.test(text));
  let shown = 0;
  const middle = isShown.map(counts => (0.5 + (counts ? shown++ : shown - 1)) * ROW);
  const isSlot = place => place.startsWith("rbp");
  const lanes = [...new Set(stays.map(stay => stay.place))]
    .sort((a, b) => isSlot(a) - isSlot(b) || a.localeCompare(b, "en", { numeric: true }));
  const bar = ({ value, place, first, last }) => {
    const [x, y] = [(lanes.indexOf(place) + 0.5) * LANE + 6, middle[first] + 1];
    const height = Math.max(middle[last] - y - 1, 12);
    return [make("rect", { class: isSlot(place) ? "slot" : null, x: x - 17, y, width: 34, height, rx: 4, "data-key": value }),
      make("text", { x, y: y + 7 }, value)];
  };
  const width = lanes.length * LANE + 6;
  const names = make("svg", { class: "lanes", width, height: ROW },
    lanes.map((place, lane) => make("text", { x: (lane + 0.5) * LANE + 6, y: ROW / 2 }, place)));
  const chart = make("svg", { width, height: (shown + 1) * ROW }, stays.map(bar));
  const rows = lines.filter((_, index) => isShown[index]).map(line => codeLine(line));
  return [names, make("div", { class: "intervals" }, chart, make("div", {}, rows))];
}

function source(firstLine) {
  const digits = String(data.source.length).length;
  const lines = data.source.map((text, index) => make("div", { class: "line", "data-key": `line ${index + 1}` },
    make("span", { class: "number" }, `${String(index + 1).padStart(digits)}  `), text));
  requestAnimationFrame(() => lines[firstLine - 1]?.scrollIntoView({ block: "center" }));
  return lines;
}

function show({ line, versions, stays, assembly }) {
  const columns = [column("source", "The whole program", true, () => source(line))];
  const lastStage = assembly ? data.stages.length - 1 : versions.at(-1).stage;
  data.stages.slice(0, lastStage + 1).forEach(([name, about], stage) => {
    const index = versions.findLastIndex(version => version.stage <= stage);
    const isIdle = versions[index].stage !== stage;
    const fill = () => code(versions[isIdle ? index : index - 1], versions[index], versions[index + 1]);
    const isOpen = !isIdle && (index === 0 || !assembly && index === versions.length - 1);
    columns.push(column(name, about, isOpen, fill, isIdle ? "idle" : ""));
  });
  if (assembly) columns.push(
    column("live intervals", "Where linear scan keeps each value, from its definition to its last use", true,
      () => intervals(stays, linesOf(versions.at(-1)))),
    column("assembly", "The machine code, with the rarely run parts at the end", true, () => assembly.map(line => codeLine(line))));
  else columns.push(column("gone", "Nothing calls it any more: it was unused, or is inlined wherever it was called", true, () => [""]));
  byId("columns").replaceChildren(...columns);
}

const choice = byId("function");
data.functions.forEach(({ name, line, assembly }) =>
  choice.add(new Option(`${name}, line ${line}${assembly ? "" : " (gone)"}`)));
choice.selectedIndex = Math.max(0, data.functions.findIndex(({ assembly }) => assembly));
choice.onchange = () => { highlight(); show(data.functions[choice.selectedIndex]); };
for (const name of ["graphs", "notes", "idle"]) {
  byId(name).onchange = () => document.body.classList.toggle(name, byId(name).checked);
  byId(name).onchange();
}
byId("open").onclick = () => document.querySelectorAll("section:not(.idle)").forEach(section => section.fold(false));
byId("clear").onclick = () => highlight();
byId("columns").onclick = ({ target }) => {
  const key = target.closest("[data-key]")?.dataset.key;
  if (key) highlight(key);
};
choice.onchange();
