// Building elements. Children that are strings become text, never markup.

export const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });

export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

// Arrow keys move the focus among some buttons, `across()` of them to a row.
export function arrowKeys(container, across) {
  container.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across(), ArrowDown: across() };
    if (!(event.key in steps)) return;
    const buttons = [...container.querySelectorAll("button")];
    buttons[buttons.indexOf(event.target) + steps[event.key]]?.focus();
    event.preventDefault();
  });
}

export const columnsOf = (grid) => getComputedStyle(grid).gridTemplateColumns.split(" ").length;
