// Building elements. Children that are strings become text, never markup. Children that are false,
// null or empty are left out, so `condition && child` is a child that may be absent.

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

// Such as "1 game" or "1,000 games".
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

// Arrow keys move the focus among some buttons: along their order, or to the nearest in the next row.
export function arrowKeys(container) {
  container.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const buttons = [...container.querySelectorAll("button")];
    if (/Left|Right/.test(event.key)) return buttons[buttons.indexOf(event.target) + step]?.focus();
    const down = (button) => step * (button.offsetTop - event.target.offsetTop);
    const across = (button) => Math.abs(button.offsetLeft - event.target.offsetLeft);
    const ahead = buttons.filter((button) => down(button) > 0);
    const [next] = ahead.sort((a, b) => down(a) - down(b) || across(a) - across(b));
    next?.focus();
  });
}

// Tab stops once in a group of buttons, at the one given; the arrow keys reach the rest.
export function oneTabStop(container, stop) {
  for (const button of container.querySelectorAll("button")) button.tabIndex = button === stop ? 0 : -1;
}

// Resolves to whether the person agreed.
function agreed(dialog, words) {
  dialog.querySelector("p").textContent = words;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

export function confirmed(question, yes) {
  $("question").querySelector('[value="yes"]').textContent = yes;
  return agreed($("question"), question);
}

// Resolves to the name that was typed, or to null.
export async function askName(words, name) {
  $("name").value = name;
  return (await agreed($("naming"), words)) ? $("name").value : null;
}

export function show(...contents) {
  $("contents").replaceChildren(...contents);
  $("inside").showModal();
}
