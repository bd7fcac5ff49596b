// MENACE's settings, and the list of the machines that this browser has kept.

import { $, counted, html } from "./dom.js";

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const fields = () => [...$("rules").elements];

export const typedSettings = () => Object.fromEntries(fields().map((input) => [input.name, input.value]));

export function notePending() {
  $("pending").hidden = fields().every((input) => input.value.trim() === input.dataset.inForce);
}

export function adoptRule(options, rule) {
  for (const { name, usual } of options) if (usual) $("rules").elements[name].value = usual[rule];
}

function labelledField({ name, label, choices }) {
  const id = `set-${name}`;
  const field = choices.length
    ? html("select", { name, id }, choices.map((choice) => html("option", {}, choice)))
    : html("input", { name, id, size: name === "beads" ? 9 : 3, required: "" });
  return html("span", {}, html("label", { for: id }, label), " ", field);
}

const explanation = ({ label, meaning }) => html("li", {}, html("b", {}, `${label}. `), meaning);

// What has been typed is left alone, unless the settings are `renewed`.
export function drawSettings(options = [], renewed) {
  const names = (items) => items.map((item) => item.name).join();
  if (names(fields()) !== names(options)) {
    $("rules").replaceChildren(...options.map(labelledField));
    $("meanings").replaceChildren(...options.map(explanation));
  }
  $("rules").hidden = $("meaning").hidden = !options.length;
  fields().forEach((input, place) => {
    const { value } = options[place];
    if (renewed || input.dataset.inForce !== value) input.value = input.dataset.inForce = value;
  });
  notePending();
}

// All that tells a kept machine from another.
export function described({ name, title, settings, games, written }) {
  const facts = [
    games === null ? "uploaded" : counted(games, "game"),
    settings === "" ? "usual settings" : settings,
    DATE.format(1000 * written),
  ];
  const named = name ? `“${name}”, ` : "";
  return `${named}${title}: ${facts.filter(Boolean).join("; ")}`;
}

// `replaced` is the number of games of the machine that was last set aside here, or null if none was.
export function drawKept({ kept, maxKept, replaced }) {
  const row = (machine) => {
    const words = `${described(machine)}${machine.aside ? "; set aside" : ""}`;
    const button = (deed, text) => html("button", { "data-deed": deed, "data-id": machine.id, "aria-label": `${text} ${words}` }, text);
    const first = machine.here ? html("b", {}, "Playing") : button("open", "Open");
    const buttons = [first, button("rename", "Name"), button("download", "Download"), button("delete", "Delete")];
    return html("li", {}, html("span", {}, words), html("span", { class: "buttons" }, buttons));
  };
  $("kept-title").textContent = `Your machines: ${kept.length} kept, of at most ${maxKept}`;
  $("kept").replaceChildren(...kept.map(row));
  $("replaced").hidden = replaced === null;
  const played = replaced ? `, which has played ${counted(replaced, "game")},` : "";
  $("replaced").firstChild.textContent = `The machine that was here before${played} is set aside.`;
}
