// One target's machine code, with its live registers and its loops.
"use strict";

const CODE_TOKENS =
  /(?<label>\.?\bL\d+\b)|(?<comment>\{.*\}|<[\d;,]+>|:[a-z]+\b(?!:))|(?<literal>(?<![\w.[:|])-?\d[\w.]*(?![\w|]))/g;
const MOST_LOOP_BARS = 8;

function colouredInstruction({ text, kind }) {
  const [, predicate, opcode, operands] = text.match(/^(\([^)]*\)\s*)?(\S*)(.*)$/);
  return [predicate, html(`span.${kind}`, {}, opcode), coloured(operands, CODE_TOKENS)];
}

function codeRow(target, index, isLabel) {
  const instr = target.code[index];
  const cells = [sourceLines[instr.line]?.number, instr.vectors, instr.scalars];
  const loops = Array.from({ length: Math.min(instr.depth, MOST_LOOP_BARS) }, () =>
    html("span.loop"),
  );
  const place = instr.line < 0 ? "" : `, from ${placeOf(instr.line)}`;
  const follow = (event) => {
    if (!event.target.matches(".label") || instr.branch < 0) return;
    event.stopPropagation();
    selectInstruction(target, instr.branch);
  };
  return html(
    "div",
    { title: `Byte 0x${instr.offset.toString(16)}${place}`, onclick: follow },
    html(
      "span.gutter",
      {},
      cells.map((cell, i) => html(i ? "span.live" : "span.line", {}, !isLabel && cell)),
    ),
    loops,
    isLabel
      ? html("span.heading", {}, `${instr.label}:`)
      : html("span.text", {}, colouredInstruction(instr)),
  );
}

// The instruction to go to when a source line is chosen. Choosing it again steps through its runs.
function nextOfLine(target, current) {
  const starts = (target.byLine.get(selection.line) ?? []).filter(
    (index) => target.code[index - 1]?.line !== selection.line,
  );
  return (
    (selection.isRepeated ? starts.find((index) => index > current) : undefined) ?? starts[0] ?? -1
  );
}

function codeView(target) {
  const entries = target.code.flatMap(({ label }, index) =>
    label ? [[index, true], [index]] : [[index]],
  );
  const rowOf = [];
  entries.forEach(([index], row) => (rowOf[index] = row));
  const rows = new Rows({
    name: `Machine code for ${target.target}`,
    count: entries.length,
    build: (row) => codeRow(target, ...entries[row]),
    lineOf: (row) => (entries[row][1] ? -1 : target.code[entries[row][0]].line),
    textOf: (row) =>
      entries[row] && !entries[row][1] ? target.code[entries[row][0]].text : undefined,
    choose: (row) => selectInstruction(target, entries[row][0]),
  });
  selection.addEventListener("select", () => {
    const index =
      selection.target === target ? selection.index : nextOfLine(target, entries[rows.cursor]?.[0]);
    rows.moveTo(rowOf[index] ?? -1);
  });
  const columns = html(
    "div.columns",
    {},
    html("span.line", {}, "line"),
    html("span.live", { title: "Live vector registers" }, "vec"),
    html("span.live", { title: "Live scalar registers" }, "scal"),
  );
  const visible = () =>
    [rows.top, rows.top + rows.height].map((row) => entries[row]?.[0] ?? target.code.length);
  return { element: html("div.view", {}, columns, rows.element), rows, visible };
}
