// Puts the page together. A pane and a view are each built when they are first shown.
"use strict";

function targetPane(target) {
  const code = codeView(target);
  const goTo = (index) => {
    show("Code");
    selectInstruction(target, index);
  };
  const builders = {
    Code: () => code.element,
    "Control flow": () => flowView(target, goTo),
    Passes: () => passesView(target),
  };
  const views = {};
  const tabs = Object.keys(builders).map((name) =>
    html("button", { role: "tab", onclick: () => show(name) }, name),
  );
  const search = code.rows.searchField();
  const pane = html(
    "section.pane.target",
    { "data-target": target.target },
    html(
      "div.bar",
      {},
      html("h2", { title: target.description }, target.target),
      html("span.tabs", { role: "tablist" }, tabs),
      search,
    ),
    pressureView(target, code),
  );

  function show(name) {
    views[name] ??= pane.appendChild(builders[name]());
    for (const [other, view] of Object.entries(views)) view.hidden = other !== name;
    for (const tab of tabs) tab.setAttribute("aria-selected", tab.textContent === name);
    search.hidden = name !== "Code";
    if (name === "Code") code.rows.moveTo(code.rows.cursor);
  }

  show("Code");
  return pane;
}

function showPanes() {
  for (const target of compiled) {
    if (target.isShown)
      target.pane ??= document.getElementById("panes").appendChild(targetPane(target));
    if (!target.pane) continue;
    target.pane.hidden = !target.isShown;
    target.pane.style.order = compiled.indexOf(target) + 1;
  }
}

function fillHeader() {
  const byId = (id) => document.getElementById(id);
  const { stage } = compiled[0];
  document.title = `${report.file} – Lathe report`;
  byId("file").textContent = report.file;
  byId("facts").textContent = [
    `${stage} shader`,
    `entry ${report.entry}`,
    ...(stage === "compute" ? [`workgroup ${report.workgroup.join(" × ")}`] : []),
  ].join(" · ");
  byId("version").textContent = `Lathe ${report.version}`;
  byId("fold").onclick = () =>
    byId("fold").setAttribute("aria-expanded", !byId("targets").toggleAttribute("hidden"));

  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (isDark) => document.documentElement.classList.toggle("dark", isDark);
  byId("theme").onclick = () => setDark();
  prefersDark.onchange = () => setDark(prefersDark.matches);
  setDark(prefersDark.matches);
}

fillHeader();
document.getElementById("targets").append(summaryTable());
document.getElementById("panes").append(sourcePane());
showPanes();
selection.addEventListener("show", showPanes);
selection.dispatchEvent(new Event("start"));
