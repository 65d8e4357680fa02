// What each pass did: the size of the IR after it, and the rewrites that it made.
"use strict";

const PASS_JOBS = {
  read: "Inlines calls, builds SSA and folds on the way",
  combine: "Algebraic rules, applied whenever an instruction is built",
  "value-numbering": "Reuses a value that is there already",
  "if-conversion": "Turns short branches into selects",
  "settled-conditions": "Drops tests whose outcome the path has settled",
  "induction-ranges": "Bounds the counters of loops",
  unroll: "Unrolls loops",
  "promote-arrays": "Moves private arrays into registers",
  uniform: "Simplifies work that all lanes share",
  "pack-shared": "Packs shared memory",
  memory: "Merges and forwards loads and stores",
  vectorize: "Joins scalar operations into vector ones",
  legalise: "Splits what the target lacks",
  motion: "Hoists out of loops and sinks into branches",
  cmod: "Lets instructions set flags, in place of compares",
  "coalesce-payloads": "Computes the parts of a payload in their places",
  "lds-pairs": "Pairs accesses to shared memory",
  schedule: "Moves loads ahead of their uses",
  "post-ra": "Peepholes on allocated registers",
  "chain-writes": "Spares the wait between writes to one register's channels",
  "rotate-loops": "Moves a loop's test to its end",
  reorder: "Fills stalls with later instructions",
  "dual-issue": "Pairs vector instructions",
  hints: "Adds clauses and delay hints",
};

function passName(name) {
  return html("th", { scope: "row" }, name, html("small", {}, PASS_JOBS[name]));
}

function stepsTable({ steps }) {
  const most = greatest(steps, ([, size]) => size) || 1;
  return html(
    "table",
    {},
    steps.map(([name, size], i) => {
      const change = i ? size - steps[i - 1][1] : 0;
      return html(
        "tr",
        {},
        passName(name),
        html("td", {}, meter(size / most)),
        html("td.number", {}, number(size)),
        html(
          "td.number",
          { class: change < 0 ? "good" : "bad" },
          change !== 0 && `${change < 0 ? "−" : "+"}${number(Math.abs(change))}`,
        ),
      );
    }),
  );
}

function rewritesTable({ passes }) {
  const fired = Object.entries(passes).filter(([, count]) => count);
  const most = greatest(fired, ([, count]) => count);
  const row = (heading, count) =>
    html(
      "tr",
      {},
      heading,
      html("td", {}, meter(count / most, "scalar")),
      html("td.number", {}, number(count)),
      html("td"),
    );
  return html(
    "table",
    {},
    fired
      .filter(([name]) => !name.includes("."))
      .map(([pass, total]) => [
        row(passName(pass), total),
        ...fired
          .filter(([name]) => name.startsWith(`${pass}.`))
          .sort((a, b) => b[1] - a[1])
          .map(([name, count]) => row(html("td.rule", {}, name.slice(pass.length)), count)),
      ]),
  );
}

function passesView(target) {
  return html(
    "div.scroller.passes",
    {},
    html("h3", {}, "IR instructions after each pass"),
    stepsTable(target),
    html("h3", {}, "Rewrites made"),
    rewritesTable(target),
    html(
      "p.note",
      {},
      "--disable NAME switches one off, and --emit ir --after PASS prints the IR.",
    ),
  );
}
