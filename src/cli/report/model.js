// The report's data, and what is selected in it.
//
// A target has the keys of `--stats`, and
//   code     for each instruction: [text, offset, file, line, live vector registers, live scalar
//            registers, loop depth, branch target or -1, whether it runs on, label]
//   steps    [pass, IR instructions after it]
//   limits   [resource, the waves that it leaves room for]
//   budgets  by waves less one: the most vector registers
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const compiled = report.targets.filter((target) => target.code);

const KINDS = ["vector", "scalar", "memory", "control", "wait"];
const KIND_PATTERNS = [
  ["wait", /^(s_(wait|nop|delay|clause)|sync\.(?!bar)|nop)/],
  ["memory", /^(s_(buffer_)?load|t?buffer_|global_|scratch_|flat_|image_|l?ds_|exp|send)/],
  [
    "control",
    /^(s_(c?branch|endpgm|barrier|setpc|sendmsg)|(if|else|endif|while|break|cont|halt|goto|join|jmpi|sync)\b)/,
  ],
  ["scalar", /^(s_|\S+ \(1\|)/],
];

function kindOf(text) {
  const bare = text.replace(/^\([^)]*\)\s*/, ""); // without Intel's predicate
  return KIND_PATTERNS.find(([, pattern]) => pattern.test(bare))?.[0] ?? "vector";
}

// All files as one list of lines, each file after a heading. Files without code are left out.
function joinSources() {
  const used = new Set([0]);
  for (const target of compiled) for (const instr of target.code) used.add(instr[2]);
  const lines = [];
  report.sources.forEach((file, index) => {
    if (!used.has(index)) return;
    file.first = lines.length;
    lines.push({ heading: file.name });
    let inComment = false;
    file.lines.forEach((text, at) => {
      lines.push({ text, number: at + 1, file, inComment });
      const [opens, closes] = [text.lastIndexOf("/*"), text.lastIndexOf("*/")];
      if (opens !== closes && !report.isAssembly) inComment = opens > closes;
    });
  });
  return lines;
}

const sourceLines = joinSources();

// `line` becomes an index into sourceLines, or -1.
function unpack([
  text,
  offset,
  fileIndex,
  lineNumber,
  vectors,
  scalars,
  depth,
  branch,
  runsOn,
  label,
]) {
  const file = report.sources[fileIndex];
  const line = lineNumber && lineNumber <= file.lines.length ? file.first + lineNumber : -1;
  return { text, offset, line, vectors, scalars, depth, branch, runsOn, label, kind: kindOf(text) };
}

for (const target of compiled) {
  target.code = target.code.map(unpack);
  target.byLine = new Map();
  target.code.forEach(({ line }, index) => {
    if (!target.byLine.has(line)) target.byLine.set(line, []);
    target.byLine.get(line).push(index);
  });
  target.byLine.delete(-1);
  target.costliest = greatest([...target.byLine.values()], (indices) => indices.length);
  target.isShown = compiled.indexOf(target) < (innerWidth < 1100 ? 1 : 2);
  target.unit = target.target.startsWith("gfx") ? "wave" : "thread";
  [target.limiter, target.occupancy] = target.limits.reduce((a, b) => (b[1] < a[1] ? b : a));
}

const shownTargets = () => compiled.filter((target) => target.isShown);

// Neighbouring lines with code get colours far apart.
[...new Set(compiled.flatMap((target) => [...target.byLine.keys()]))]
  .sort((a, b) => a - b)
  .forEach((line, rank) => (sourceLines[line].hue = (210 + rank * 137) % 360));

function placeOf(line) {
  const { file, number } = sourceLines[line];
  return `${file.name.split("/").pop()}:${number}`;
}

// Views listen for "select", which moves them, and for "hover", which only colours them. "show"
// says that other targets are shown, and "start" that the page has its size.
const selection = Object.assign(new EventTarget(), {
  line: -1,
  isRepeated: false, // the same line was chosen again
  hovered: -1,
  target: null,
  index: -1,
});

function selectLine(line) {
  const isRepeated = line === selection.line;
  Object.assign(selection, { line, isRepeated, target: null, index: -1 });
  selection.dispatchEvent(new Event("select"));
}

function selectInstruction(target, index) {
  Object.assign(selection, { line: target.code[index].line, isRepeated: false, target, index });
  selection.dispatchEvent(new Event("select"));
}

function hoverLine(line) {
  if (line === selection.hovered) return;
  selection.hovered = line;
  selection.dispatchEvent(new Event("hover"));
}
