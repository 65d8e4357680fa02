// The targets side by side, each with a box that shows its pane.
"use strict";

const bytes = (count) => (count < 10240 ? `${number(count)} B` : `${number(count / 1024)} KiB`);
const duration = (us) => (us < 1000 ? `${number(us)} µs` : `${(us / 1000).toFixed(1)} ms`);

// [heading, key, format, whether any of it is a warning]. A column of zeros is left out.
const FIGURES = [
  ["Instructions", "instructions", number],
  ["Code", "code_bytes", bytes],
  ["Lanes", "subgroup_size", number],
  ["Vector regs", "vector_registers", number],
  ["Scalar regs", "scalar_registers", number],
  ["Spills", "spills", number, true],
  ["Scratch", "scratch_bytes", bytes, true],
  ["Shared", "shared_bytes", bytes],
  ["Compile", "compile_us", duration],
].filter(([, key]) => key === "spills" || compiled.some((target) => target[key]));

function mixBar({ code }) {
  const longest = greatest(compiled, (target) => target.code.length);
  return html(
    "span.mix",
    {},
    KINDS.map((kind) => {
      const count = code.filter((instr) => instr.kind === kind).length;
      return html(`span.${kind}`, {
        style: `width:${(100 * count) / longest}%`,
        title: `${number(count)} ${kind}`,
      });
    }),
  );
}

function summaryRow(target) {
  const onchange = (event) => {
    target.isShown = event.target.checked;
    selection.dispatchEvent(new Event("show"));
  };
  const box = html("input", {
    type: "checkbox",
    checked: Boolean(target.isShown),
    disabled: !target.code,
    onchange,
  });
  const name = html(
    "th",
    { scope: "row", title: target.description },
    html(
      "label",
      {},
      box,
      html("b", {}, target.target),
      html("span.minor", {}, target.description),
    ),
  );
  if (!target.code)
    return html(
      "tr",
      {},
      name,
      html("td.refused", { colspan: FIGURES.length + 2 }, `Refused: ${target.error}`),
    );
  return html(
    "tr",
    {},
    name,
    html("td", {}, mixBar(target)),
    FIGURES.map(([, key, format, warns]) =>
      html("td.number", { class: Boolean(warns && target[key]) && "bad" }, format(target[key])),
    ),
    html("td", {}, counted(target.occupancy, target.unit), html("span.minor", {}, target.limiter)),
  );
}

function summaryTable() {
  return html(
    "table",
    {},
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        html("th", {}, "Target"),
        html(
          "th",
          {},
          KINDS.map((kind) => html(`span.key.${kind}`, {}, kind)),
        ),
        FIGURES.map(([heading]) => html("th.number", {}, heading)),
        html("th", {}, "Occupancy, and its limit"),
      ),
    ),
    html("tbody", {}, report.targets.map(summaryRow)),
  );
}
