// The control-flow graph of the machine code, in ranks from top to bottom. Edges that skip a rank
// run down lanes on the right, and those that repeat a loop run up lanes on the left.
"use strict";

const BLOCK = { width: 208, height: 42, gapX: 18, gapY: 34, lane: 9, margin: 14 };

function findBlocks(code) {
  const blocks = [];
  const blockAt = [];
  code.forEach((instr, index) => {
    const before = code[index - 1];
    if (!before || instr.label || before.branch >= 0 || !before.runsOn)
      blocks.push({ first: index, instrs: [], rank: 0 });
    blocks.at(-1).instrs.push(instr);
    blockAt[index] = blocks.at(-1);
  });
  const edges = blocks.flatMap((from, i) => {
    const { branch, runsOn } = from.instrs.at(-1);
    return [...new Set([runsOn && blocks[i + 1], blockAt[branch]])]
      .filter(Boolean)
      .map((to) => ({ from, to, goesBack: to.first <= from.first }));
  });
  return { blocks, edges };
}

function placeBlocks(blocks, edges) {
  for (const { from, to, goesBack } of edges)
    if (!goesBack) to.rank = Math.max(to.rank, from.rank + 1);
  const ranks = [];
  for (const block of blocks) (ranks[block.rank] ??= []).push(block);
  const width = greatest(ranks, (rank) => rank.length) * (BLOCK.width + BLOCK.gapX);
  for (const rank of ranks)
    rank.forEach((block, column) => {
      block.x = width / 2 + (column - (rank.length - 1) / 2) * (BLOCK.width + BLOCK.gapX);
      block.y = BLOCK.gapY + block.rank * (BLOCK.height + BLOCK.gapY);
    });
  return { width, height: (ranks.length + 0.5) * (BLOCK.height + BLOCK.gapY) };
}

// Shorter edges take the inner lanes. Returns the width that they need.
function assignLanes(edges) {
  const span = ({ from, to, goesBack }) =>
    goesBack ? [to.rank, from.rank + 1] : [from.rank + 1, to.rank]; // of gaps
  const length = (edge) => span(edge)[1] - span(edge)[0];
  const taken = [];
  for (const edge of edges.sort((a, b) => length(a) - length(b))) {
    const [first, last] = span(edge).sort((a, b) => a - b);
    edge.lane = 1;
    for (let gap = first; gap <= last; gap++)
      edge.lane = Math.max(edge.lane, (taken[gap] ?? 0) + 1);
    for (let gap = first; gap <= last; gap++) taken[gap] = edge.lane;
  }
  return greatest(edges, (edge) => edge.lane) * BLOCK.lane + BLOCK.margin;
}

function drawEdge({ from, to, goesBack, lane }, width) {
  const aside = !lane ? 0 : goesBack ? -40 : 40;
  const [bottom, end] = [from.y + BLOCK.height, to.x + aside];
  const laneX = goesBack ? -lane * BLOCK.lane : width + lane * BLOCK.lane;
  const route = lane ? `v9H${laneX}V${to.y - 15}H${end}` : `v${BLOCK.gapY / 2 - 2}H${end}`;
  return svg(
    "g",
    { class: goesBack ? "edge back" : lane ? "edge skip" : "edge" },
    svg("path", { d: `M${from.x + aside},${bottom}${route}V${to.y - 5}` }),
    svg("path", { class: "head", d: `M${end},${to.y}l-3.5,-6h7z` }),
  );
}

function lineRange(instrs) {
  const lines = instrs.map(({ line }) => sourceLines[line]).filter(Boolean);
  const numbers = lines
    .filter(({ file }) => file === lines.at(-1).file)
    .map(({ number }) => number);
  if (!numbers.length) return "";
  const [least, most] = [numbers.reduce((a, b) => Math.min(a, b)), greatest(numbers, Number)];
  return least === most ? `line ${least}` : `lines ${least}–${most}`;
}

function drawBlock(block, choose) {
  const { instrs, first } = block;
  const [name, depth] = [
    instrs[0].label ?? (first ? `+0x${instrs[0].offset.toString(16)}` : "start"),
    instrs[0].depth,
  ];
  const text = (x, y, content, attributes = {}) => svg("text", { x, y, ...attributes }, content);
  const right = { "text-anchor": "end" };
  return svg(
    "g",
    {
      class: "block",
      transform: `translate(${block.x - BLOCK.width / 2},${block.y})`,
      style: `--depth:${Math.min(depth, 4)}`,
      tabindex: 0,
      role: "button",
      onclick: () => choose(first),
      onkeydown: ({ key }) => key === "Enter" && choose(first),
    },
    svg("rect", { width: BLOCK.width, height: BLOCK.height, rx: 6 }),
    text(9, 17, name, { class: "name" }),
    text(BLOCK.width - 9, 17, counted(instrs.length, "instruction"), right),
    text(9, 33, lineRange(instrs), { class: "minor" }),
    text(BLOCK.width - 9, 33, `${greatest(instrs, (instr) => instr.vectors)} live`, {
      class: "minor",
      ...right,
    }),
  );
}

// `choose` is given the first instruction of a block.
function flowView(target, choose) {
  const { blocks, edges } = findBlocks(target.code);
  const { width, height } = placeBlocks(blocks, edges);
  const left = assignLanes(edges.filter((edge) => edge.goesBack));
  const right = assignLanes(
    edges.filter(({ from, to, goesBack }) => !goesBack && to.rank > from.rank + 1),
  );
  const nodes = blocks.map((block) => drawBlock(block, choose));
  const showSelection = () => {
    const holds = blocks.map(
      ({ instrs }) => selection.line >= 0 && instrs.some(({ line }) => line === selection.line),
    );
    nodes.forEach((node, i) => node.classList.toggle("selected", holds[i]));
    const first = blocks[holds.indexOf(true)];
    if (first) scroller.scrollTop = first.y - scroller.clientHeight / 3;
  };
  const scroller = html(
    "div.scroller",
    {},
    html(
      "p.note",
      {},
      `${counted(blocks.length, "block")}, as the ${target.unit} takes them. Choose one to see its code.`,
    ),
    svg(
      "svg",
      {
        class: "flow",
        width: left + width + right,
        height,
        viewBox: `${-left} 0 ${left + width + right} ${height}`,
      },
      edges.map((edge) => drawEdge(edge, width)),
      nodes,
    ),
  );
  selection.addEventListener("select", showSelection);
  new ResizeObserver(showSelection).observe(scroller);
  return scroller;
}
