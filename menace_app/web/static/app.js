// Asks the server for the state, draws it, and passes on what the visitor does.

import { drawPriority, drawTable } from "./board.js";
import { drawOpen, drawWall, lookInside, miniBoard } from "./boxes.js";
import { drawCharts } from "./charts.js";
import { $, arrowKeys, columnsOf, html, number, percent } from "./dom.js";

const FRAMES = 10; // Training goes in this many requests, so that the curves are seen to grow.
const main = document.querySelector("main");
let state;
let queue = Promise.resolve();
let waiting = 0;

async function ask(name, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const post = { method: "POST", ...(body instanceof File ? { body } : json) };
  const response = await fetch(`/api/${name}`, body && post).catch(() => {
    throw new Error("The server does not answer. Is menace-gym play --web still running?");
  });
  const answer = await response.json().catch(() => ({ error: `Refused: ${response.statusText}.` }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// One thing at a time, in the order that it was asked for.
function act(work) {
  main.ariaBusy = ++waiting > 0;
  queue = queue
    .then(work)
    .then(() => "", (error) => error.message)
    .then((message) => {
      Object.assign($("error"), { textContent: message, hidden: !message });
      main.ariaBusy = --waiting > 0;
    });
}

function offer(select, choices, chosen) {
  if ([...select.options].map((option) => option.value).join() !== choices.map(([value]) => value).join()) {
    select.replaceChildren(...choices.map(([value, words]) => html("option", { value }, words ?? value)));
  }
  if (chosen) select.value = chosen;
}

function draw(fresh) {
  const { games, game, machine, seat, matchboxes, teachers, readings, record } = fresh;
  const changed = JSON.stringify(matchboxes?.settings) !== JSON.stringify(state?.matchboxes?.settings);
  state = fresh;
  offer($("game"), Object.entries(games).map(([name, { title }]) => [name, title]), game);
  offer($("machine"), games[game].machines.map((name) => [name]), machine);
  offer($("teacher"), teachers.map((name) => [name]));
  $("seat").value = seat;
  $("about").textContent = fresh.about || "A fixed opponent: it learns nothing.";
  $("record").textContent = `The machine has won ${number(record[0])}, drawn ${number(record[1])} and lost ${number(record[2])}.`;
  drawTable(fresh.table);
  drawPriority(fresh.priority);
  $("learning").hidden = $("workshop").hidden = !teachers.length;
  $("open").hidden = $("boxes").hidden = $("rules").hidden = $("rules").disabled = !matchboxes;
  $("proof").hidden = !readings.length;
  if (teachers.length) drawCharts(fresh, $("teacher").value);
  if (readings.length) drawProof(readings.at(-1)[1].random.worst_loss, fresh.worstLoss);
  if (!matchboxes) return;
  drawOpen(matchboxes);
  drawWall(matchboxes, `${seat} ${matchboxes.wall.length}`);
  for (const input of changed ? $("rules").elements : []) input.value = [matchboxes.settings[input.name]].flat().join("/");
}

function drawProof(greedyRisk, risk) {
  $("badge").hidden = greedyRisk > 0;
  $("beat").hidden = greedyRisk === 0;
  $("risk").textContent = risk ? `As it plays now, chance included, someone who knows it can win ${percent(risk)} of games.` : "";
  $("line").replaceChildren();
}

const send = (name, body = {}) => act(async () => draw(await ask(name, body)));

$("choose").addEventListener("change", () => {
  const [game, machine, seat] = ["game", "machine", "seat"].map((id) => $(id).value);
  const { machines } = state.games[game];
  send("enter", { game, seat, machine: machines.includes(machine) ? machine : machines[0] });
});
$("table").addEventListener("click", ({ target }) => {
  const cell = target.closest('[aria-disabled="false"]');
  if (cell && !waiting) send("move", { action: +cell.dataset.action });
});
$("new").addEventListener("click", () => send("new"));
$("verdicts").addEventListener("click", () => act(async () => drawTable(state.table, await ask("verdicts"))));
$("teacher").addEventListener("change", () => drawCharts(state, $("teacher").value));
for (const button of document.querySelectorAll("[data-games]")) {
  button.addEventListener("click", () => {
    const opponent = $("teacher").value;
    act(async () => {
      const frames = state.stepwise ? FRAMES : 1;
      for (let frame = 0; frame < frames; frame++) {
        draw(await ask("train", { games: button.dataset.games / frames, opponent }));
      }
    });
  });
}
$("beat").addEventListener("click", () =>
  act(async () => {
    const figure = (step) => html("figure", {}, miniBoard(step.marks, step.square), html("figcaption", {}, step.caption));
    $("line").replaceChildren(...(await ask("beat")).map(figure));
  }),
);
$("settings").addEventListener("submit", (event) => {
  event.preventDefault();
  send("reset", Object.fromEntries(new FormData(event.target)));
});
$("upload").addEventListener("change", ({ target }) => {
  if (target.files.length) send("upload", target.files[0]);
  target.value = "";
});
$("wall").addEventListener("click", ({ target }) => {
  const box = target.closest("[data-box]");
  if (box) lookInside(state.matchboxes, +box.dataset.box);
});
arrowKeys($("board"), () => state.table.side);
arrowKeys($("spare"), () => columnsOf($("spare")));
arrowKeys($("wall"), () => columnsOf($("wall").querySelector(".shelf")));

act(async () => draw(await ask("state")));
