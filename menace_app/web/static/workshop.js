// MENACE's settings, and the list of the machines that this browser has kept.

import { $, games, html } from "./dom.js";

const LABELS = { beads: "Starting beads", empty: "Empty box" };
const label = (name) => LABELS[name] ?? name[0].toUpperCase() + name.slice(1);
const fields = () => [...$("rules").elements];

export const typedSettings = () => Object.fromEntries(fields().map((input) => [input.name, input.value]));

export function notePending() {
  $("pending").hidden = fields().every((input) => input.value.trim() === input.dataset.inForce);
}

export function adoptRule(options, rule) {
  for (const { name, usual } of options) if (usual) $("rules").elements[name].value = usual[rule];
}

// What has been typed is left alone, unless the settings are `renewed`.
export function drawSettings(options = [], renewed) {
  if (fields().map((input) => input.name).join() !== options.map((option) => option.name).join()) {
    const input = ({ name, choices }) =>
      choices.length
        ? html("select", { name, id: `set-${name}` }, choices.map((choice) => html("option", {}, choice)))
        : html("input", { name, id: `set-${name}`, size: name === "beads" ? 9 : 3, required: "" });
    $("rules").replaceChildren(...options.map((option) => html("span", {}, html("label", { for: `set-${option.name}` }, label(option.name)), " ", input(option))));
    $("meanings").replaceChildren(...options.map(({ name, meaning }) => html("li", {}, html("b", {}, `${label(name)}. `), meaning)));
  }
  $("rules").hidden = $("meaning").hidden = !options.length;
  fields().forEach((input, place) => {
    const { value } = options[place];
    if (renewed || input.dataset.inForce !== value) input.value = input.dataset.inForce = value;
  });
  notePending();
}

export function drawKept({ kept, maxKept, replaced }) {
  const row = ({ id, title, games: count, aside, here }) => {
    const words = `${title}: ${count === null ? "uploaded" : games(count)}${aside ? ", set aside" : ""}`;
    const button = (deed, text) => html("button", { "data-deed": deed, "data-id": id, "data-words": words, "aria-label": `${text} ${words}` }, text);
    const buttons = [here ? html("b", {}, "Playing") : button("open", "Open"), button("download", "Download"), button("delete", "Delete")];
    return html("li", {}, html("span", {}, words), html("span", { class: "buttons" }, buttons));
  };
  $("kept-title").textContent = `Your machines: ${kept.length} kept, of at most ${maxKept}`;
  $("kept").replaceChildren(...kept.map(row));
  $("replaced").hidden = replaced === null;
  $("replaced").firstChild.textContent = `The machine that was here before${replaced ? `, which has played ${games(replaced)},` : ""} is set aside.`;
}
