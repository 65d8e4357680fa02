// Live registers along the code, against the counts at which occupancy changes.
"use strict";

const PLOT = { height: 112, left: 30, right: 62, top: 8, bottom: 8 };

// The greatest value under each column of pixels, so that no peak is lost in a long shader.
function peaks(code, columns, valueOf) {
  const values = new Array(columns).fill(0);
  code.forEach((instr, index) => {
    const column = Math.floor((index * columns) / code.length);
    values[column] = Math.max(values[column], valueOf(instr));
  });
  return values;
}

function stepPath(values, x, y) {
  const step = (value, i) =>
    value === values[i - 1] ? "" : `H${x(i / values.length)}V${y(value)}`;
  return `M${x(0)},${y(0)}${values.map(step).join("")}H${x(1)}V${y(0)}`;
}

// [registers, waves] wherever one more register costs waves.
function occupancySteps(target) {
  return target.budgets
    .map((registers, i) => [registers, i + 1])
    .filter(([registers], i) => registers !== target.budgets[i + 1])
    .reverse();
}

function budgetLines(target, ceiling, x, y) {
  let last = Infinity;
  return occupancySteps(target)
    .filter(([registers]) => registers <= ceiling)
    .map(([registers, waves]) => {
      const hasRoom = last - y(registers) > 11;
      last = hasRoom ? y(registers) : last;
      return svg(
        "g",
        { class: "budget" },
        svg("path", { d: `M${x(0)},${y(registers)}H${x(1)}` }),
        hasRoom && [
          svg("text", { x: x(0) - 4, y: y(registers), "text-anchor": "end" }, registers),
          svg(
            "text",
            { x: x(1) + 4, y: y(registers) },
            registers === target.budgets[0] ? "spills" : counted(waves, target.unit),
          ),
        ],
      );
    });
}

function occupancyCaption(target) {
  const chips = target.limits.map(([resource, waves]) =>
    html(
      "span.chip",
      { class: resource === target.limiter && "limiting" },
      html("b", {}, waves),
      ` by ${resource}`,
    ),
  );
  const others = Math.min(
    ...target.limits.filter(([name]) => name !== "vector registers").map(([, waves]) => waves),
  );
  const better = occupancySteps(target).findLast(([, waves]) => waves > target.occupancy);
  const advice =
    target.limiter === "vector registers" &&
    others > target.occupancy &&
    better &&
    html("span.advice", {}, `${Math.min(better[1], others)} would fit with ${better[0]} registers`);
  return html(
    "p.limits",
    {},
    `Most ${target.unit}s:`,
    chips,
    advice || html("span", {}, `spills above ${target.budgets[0]}`),
  );
}

function pressureView(target, codeOfTarget) {
  const { code } = target;
  const peak = greatest(code, (instr) => Math.max(instr.vectors, instr.scalars));
  const needed = Math.max(peak, target.vector_registers, 1);
  const nextStep = occupancySteps(target).find(([registers]) => registers >= needed)?.[0] ?? needed;
  const ceiling = nextStep <= 2 * needed ? nextStep : needed;
  const plot = svg("svg", {
    class: "plot",
    height: PLOT.height,
    role: "img",
    "aria-label": "Register pressure",
  });
  const readout = html("span.readout");
  const [viewport, marks] = [
    svg("rect", { class: "viewport", height: PLOT.height }),
    svg("path", { class: "marks" }),
  ];
  const width = () => Math.max(plot.clientWidth - PLOT.left - PLOT.right, 1);
  const x = (share) => +(PLOT.left + share * width()).toFixed(1);
  const y = (value) =>
    +(
      PLOT.height -
      PLOT.bottom -
      (value / ceiling) * (PLOT.height - PLOT.top - PLOT.bottom)
    ).toFixed(1);
  const indexAt = (event) => {
    const share = (event.clientX - plot.getBoundingClientRect().left - PLOT.left) / width();
    return Math.max(0, Math.min(code.length - 1, Math.floor(share * code.length)));
  };

  const showViewport = () => {
    const [first, end] = codeOfTarget.visible().map((index) => x(index / code.length));
    fill(
      viewport,
      { x: first, width: codeOfTarget.element.hidden ? 0 : Math.max(end - first, 2) },
      [],
    );
  };
  const showMarks = () => {
    const ticks = (target.byLine.get(selection.line) ?? []).map((index) =>
      x((index + 0.5) / code.length),
    );
    marks.setAttribute("d", [...new Set(ticks)].map((at) => `M${at},${y(0) + 2}v6`).join(""));
  };
  const draw = () => {
    const series = (valueOf) => peaks(code, Math.min(code.length, Math.ceil(width())), valueOf);
    const depths = series((instr) => instr.depth);
    const loops = Array.from(
      { length: Math.min(greatest(depths, Number), MOST_LOOP_BARS) },
      (_, level) =>
        svg("path", {
          class: "loops",
          d: stepPath(
            depths.map((depth) => (depth > level ? ceiling : 0)),
            x,
            y,
          ),
        }),
    );
    const label = (value) => svg("text", { x: x(0) - 4, y: y(value), "text-anchor": "end" }, value);
    const hasStepAtTop = occupancySteps(target).some(
      ([registers]) => Math.abs(y(registers) - y(ceiling)) < 11,
    );
    plot.replaceChildren();
    fill(plot, {}, [
      loops,
      viewport,
      label(0),
      !hasStepAtTop && label(ceiling),
      svg("path", {
        class: "vectors",
        d: stepPath(
          series((instr) => instr.vectors),
          x,
          y,
        ),
      }),
      svg("path", {
        class: "scalars",
        d: stepPath(
          series((instr) => instr.scalars),
          x,
          y,
        ),
      }),
      budgetLines(target, ceiling, x, y),
      marks,
    ]);
    showViewport();
    showMarks();
  };
  const showPeak = () => (readout.textContent = `peak ${greatest(code, (instr) => instr.vectors)}`);
  const showPoint = (event) => {
    const { vectors, scalars, line } = code[indexAt(event)];
    readout.textContent = `${vectors} and ${scalars}${line < 0 ? "" : ` at ${placeOf(line)}`}`;
    hoverLine(line);
  };

  showPeak();
  fill(
    plot,
    {
      onmousemove: showPoint,
      onmouseleave: showPeak,
      onclick: (event) => selectInstruction(target, indexAt(event)),
    },
    [],
  );
  codeOfTarget.rows.element.addEventListener("moved", showViewport);
  selection.addEventListener("select", showMarks);
  const element = html(
    "div.pressure",
    {},
    html(
      "p.legend",
      {},
      "Live registers:",
      html("span.key.vector", {}, "vector"),
      html("span.key.scalar", {}, "scalar"),
      html("span.key.loops", {}, "in a loop"),
      readout,
    ),
    plot,
    occupancyCaption(target),
  );
  new ResizeObserver(draw).observe(element);
  return element;
}
