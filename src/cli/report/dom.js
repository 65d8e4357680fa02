// Builds the page. Strings become text nodes and never markup, so a shader's names stay text.
"use strict";

function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== false && value !== undefined) node.setAttribute(key, value);
  }
  for (const child of children.flat(2)) if (child || child === 0) node.append(child);
  return node;
}

// html("td.number", {title: "..."}, children...)
function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = fill(document.createElement(tag), attributes, children);
  node.classList.add(...classes);
  return node;
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const number = (value) => numberFormat.format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const greatest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);

// Splits text by a pattern whose named groups are classes. A long line is left plain.
function coloured(text, pattern) {
  const parts = [];
  let end = 0;
  for (const match of text.length < 1000 ? text.matchAll(pattern) : []) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
    parts.push(text.slice(end, match.index), html(`span.${kind}`, {}, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

// A bar that fills `share` of its track.
function meter(share, kind = "") {
  return html("span.meter", {}, html("span", { class: kind, style: `width:${100 * share}%` }));
}
