// The source, with the instructions that each line costs on each target that is shown.
"use strict";

const SOURCE_TOKENS = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$))/,
    /(?<keyword>^\s*#\s*\w+|\b(?:if|else|for|while|do|switch|case|default|break|continue|return|discard|layout|uniform|buffer|shared|groupshared|cbuffer|register|in|out|inout|const|struct|readonly|writeonly|flat)\b)/,
    /(?<type>\b(?:void|bool|u?int|float|half|double|[biud]?vec|d?mat)(?:\d+(?:x\d|_t)?)?\b)/,
    /(?<literal>\b\d[\w.]*)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);
const ASSEMBLY_TOKENS =
  /(?<comment>;.*)|(?<keyword>(?<![%\w])Op\w+)|(?<literal>(?<![%\w])\d[\w.]*)/g;

function colouredSource({ text, inComment }) {
  const end = !inComment ? 0 : text.includes("*/") ? text.indexOf("*/") + 2 : text.length;
  return [
    html("span.comment", {}, text.slice(0, end)),
    coloured(text.slice(end), report.isAssembly ? ASSEMBLY_TOKENS : SOURCE_TOKENS),
  ];
}

function costCell(target, line) {
  const count = target.byLine.get(line)?.length;
  return html(
    "span.cost",
    count
      ? {
          title: `${counted(count, "instruction")} on ${target.target}`,
          style: `--heat:${count / target.costliest}`,
        }
      : {},
    count,
  );
}

function sourceRow(row) {
  const line = sourceLines[row];
  if (!line.file) return html("div.heading", {}, line.heading);
  return html(
    "div",
    {},
    html(
      "span.gutter",
      {},
      shownTargets().map((target) => costCell(target, row)),
      html("span.line", {}, line.number),
    ),
    html("span.text", {}, colouredSource(line)),
  );
}

function sourcePane() {
  const rows = new Rows({
    name: "Source",
    count: sourceLines.length,
    build: sourceRow,
    lineOf: (row) => (sourceLines[row].file ? row : -1),
    textOf: (row) => sourceLines[row]?.text,
    choose: (row) => sourceLines[row].file && selectLine(row),
  });
  const columns = html("div.columns");
  const showColumns = () => {
    columns.replaceChildren(
      ...shownTargets().map(({ target }) => html("span.cost", {}, target)),
      html("span.line", {}, "line"),
    );
    rows.draw(true);
  };
  showColumns();
  selection.addEventListener("show", showColumns);
  selection.addEventListener("select", () => rows.moveTo(selection.line));
  const firstWithCode = sourceLines.findIndex((line) => line.hue !== undefined);
  selection.addEventListener("start", () => {
    if (firstWithCode > rows.height - 5) rows.element.scrollTop = (firstWithCode - 5) * ROW_HEIGHT;
  });
  const lacksSource = report.isAssembly && !/\.spvasm$/i.test(report.file);
  const note =
    lacksSource || sourceLines.length < 2
      ? "The module holds no source text. Compile it with -g (glslang) or -Zi (DXC) to see that here."
      : "Choose a line to find its instructions, and again for the next of them.";
  return html(
    "section.pane.source",
    {},
    html(
      "div.bar",
      {},
      html("h2", {}, report.isAssembly ? "SPIR-V" : "Source"),
      rows.searchField(),
    ),
    html("p.note", {}, note),
    columns,
    rows.element,
  );
}
