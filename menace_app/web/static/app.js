// Asks the server for the state, draws it, and passes on what the visitor does.

import { drawPriority, drawTable } from "./board.js";
import { drawOpen, drawWall, lookInside, miniBoard } from "./boxes.js";
import { drawCharts } from "./charts.js";
import { $, arrowKeys, html, number, percent } from "./dom.js";

const FRAMES = 10; // Training goes in this many requests, so that the curves are seen to grow.
const main = document.querySelector("main");
let state;
let queue = Promise.resolve();
let waiting = 0;
let coaching = false;

// Each request names its machine, because another tab may have gone to a different one.
const address = (name) => `/api/${name}?${new URLSearchParams(state && { game: state.game, machine: state.machine, seat: state.seat })}`;

async function ask(name, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const post = { method: "POST", ...(body instanceof File ? { body } : json) };
  const response = await fetch(address(name), body && post).catch(() => {
    throw new Error("The server does not answer. Is menace-gym play --web still running?");
  });
  const answer = await response.json().catch(() => ({ error: response.status === 413 ? "That file is too large to be a machine." : response.statusText }));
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
  const { games, game, machine, seat, matchboxes, teachers, readings, record, replaced } = fresh;
  const moved = ["game", "machine", "seat"].some((key) => fresh[key] !== state?.[key]);
  const changed = moved || JSON.stringify(matchboxes?.settings) !== JSON.stringify(state.matchboxes?.settings);
  state = fresh;
  offer($("game"), Object.entries(games).map(([name, { title }]) => [name, title]), game);
  offer($("machine"), games[game].machines.map((name) => [name]), machine);
  offer($("teacher"), teachers.map((name) => [name]), moved && fresh.teacher);
  $("seat").value = seat;
  $("download").href = address("download");
  $("how").textContent = fresh.rules;
  $("about").textContent = fresh.about;
  $("record").textContent = `Moving ${seat}, the machine has won ${number(record[0])}, drawn ${number(record[1])} and lost ${number(record[2])}.`;
  $("replaced").hidden = replaced === null;
  $("replaced").firstChild.textContent = `This machine has replaced one that played ${number(replaced ?? 0)} games here.`;
  $("learning").hidden = $("workshop").hidden = !teachers.length;
  $("open").hidden = $("boxes").hidden = $("meaning").hidden = $("rules").hidden = $("rules").disabled = !matchboxes;
  $("proof").hidden = !readings.length;
  if (moved) coach(false);
  if (teachers.length) drawCharts(fresh, $("teacher").value);
  if (readings.length) drawProof(readings.at(-1)[1].random.worst_loss, fresh.worstLoss);
  drawTable(fresh.table, coaching ? advice(fresh.winning) : undefined);
  drawPriority(fresh.priority);
  for (const input of changed && matchboxes ? $("rules").elements : []) input.value = inForce(input);
  notePending();
  if (!matchboxes) return;
  drawOpen(matchboxes);
  drawWall(matchboxes, `${seat} ${matchboxes.wall.length}`);
}

const inForce = (input) => [state.matchboxes.settings[input.name]].flat().join("/");
const typed = (input) => input.value.trim().replace(/^\+/, "").replace(input.name === "beads" ? /[\s,/]+/g : /\s+/g, "/");

function notePending() {
  $("pending").hidden = !state.matchboxes || [...$("rules").elements].every((input) => typed(input) === inForce(input));
}

function drawProof(greedyRisk, risk) {
  $("badge").hidden = greedyRisk > 0;
  $("beat").hidden = greedyRisk === 0;
  if (greedyRisk === 0) coach(false);
  const lead = greedyRisk ? "A" : "But it still chooses by chance, so a";
  $("risk").textContent = risk ? `${lead} player who knows its odds can win ${percent(risk)} of games.` : "";
}

function coach(on, line = []) {
  coaching = $("beat").ariaPressed = on;
  const figure = (step) => html("figure", {}, miniBoard(step.marks, step.square), html("figcaption", {}, step.caption));
  $("line-title").textContent = line.length ? "Follow the stars on the board. Here is one game that its likeliest moves lose:" : "";
  $("line").replaceChildren(...line.map(figure));
}

// Stars on the moves with the best chance of winning. The chances come from the server.
function advice(winning) {
  if (!winning) return undefined;
  const best = Math.max(...winning);
  if (!best) return { marks: {}, legend: "From here you cannot beat it. Start a new game." };
  const marks = winning.map((chance) => (chance > best - 1e-9 ? "★" : ""));
  return { marks, legend: `★ is your best try: following the stars, your chance of winning is ${percent(best)}.` };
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
$("verdicts").addEventListener("click", () =>
  act(async () => drawTable(state.table, { marks: await ask("verdicts"), legend: "What each move does for you, if both sides then play perfectly." })),
);
$("teacher").addEventListener("change", () => drawCharts(state, $("teacher").value));
for (const button of document.querySelectorAll("[data-games]")) {
  button.addEventListener("click", () => {
    const opponent = $("teacher").value;
    act(async () => {
      for (let frame = 0; frame < FRAMES; frame++) {
        draw(await ask("train", { games: button.dataset.games / FRAMES, opponent }));
      }
      if (coaching) coach(true, await ask("beat"));
    });
  });
}
$("beat").addEventListener("click", () =>
  act(async () => {
    coach(!coaching, coaching ? [] : await ask("beat"));
    draw(state);
  }),
);
$("rules").addEventListener("input", notePending);
$("settings").addEventListener("submit", (event) => {
  event.preventDefault();
  coach(false);
  send("reset", Object.fromEntries([...(state.matchboxes ? $("rules").elements : [])].map((input) => [input.name, typed(input)])));
});
$("undo").addEventListener("click", () => send("undo"));
$("upload").addEventListener("change", ({ target }) => {
  if (target.files.length) send("upload", target.files[0]);
  target.value = "";
});
$("wall").addEventListener("click", ({ target }) => {
  const box = target.closest("[data-box]");
  if (box) lookInside(state.matchboxes, +box.dataset.box);
});
for (const id of ["board", "spare", "wall"]) arrowKeys($(id));

act(async () => draw(await ask("state")));
