// Asks the server for the state, draws it, and passes on what the visitor does.

import { STAR, drawPriority, drawTable, focusBoard, lightLanding } from "./board.js";
import { drawOpen, drawWall, lookInside, markFaults } from "./boxes.js";
import { drawCharts, drawProof } from "./charts.js";
import { $, arrowKeys, askName, confirmed, html, show } from "./dom.js";
import { miniBoard, qrCode } from "./pictures.js";
import { PLACE, placeIn, placeOf, recall, remember, samePlace } from "./places.js";
import { OutOfDate, busy, enqueue, request, tell } from "./server.js";
import { adoptRule, described, drawKept, drawSettings, notePending, typedSettings } from "./workshop.js";

const FRAMES = 10; // Training goes in this many requests, so that the curves are seen to grow.
let state; // What the server last said.
let coaching = false; // Has the person asked how to beat the machine?
let exampleFor; // The stamp of the machine that the example game beats.
let faults = []; // Its boxes that lose, the costliest first.
let faultsFor; // The stamp of the machine that has them.
let verdicts; // The solver's word on each move, if the person has asked for it.
let lifted; // The square of the piece that the person has picked up.

// A request names its machine, and quotes what the page shows of it, which another tab may have changed.
function quoting(...names) {
  if (!state) return {};
  return Object.fromEntries([...PLACE, ...names].map((name) => [name, state[name]]));
}

async function ask(name, body, query) {
  const response = await request(name, { ...quoting("stamp", "deal"), ...query }, body);
  return response.json();
}

// Do some work in its turn, and then bring the page up to date, even if the server refused it.
function perform(work) {
  enqueue(async () => {
    tell("");
    try {
      await work();
    } catch (error) {
      if (!(error instanceof OutOfDate)) throw error;
      draw(error.state);
    } finally {
      if (state) drawMenus(false);
    }
    await drawExample();
    await drawFaults();
  });
}

// Post a request, and draw the state that comes back.
function send(name, body, renewed = false) {
  perform(async () => draw(await ask(name, body), renewed));
}

// Each choice is a value and, if they differ from it, the words to show.
function offer(select, choices, chosen) {
  const offered = [...select.options].map((option) => option.value);
  const wanted = choices.map(([value]) => value);
  if (offered.join() !== wanted.join()) {
    select.replaceChildren(...choices.map(([value, words]) => html("option", { value }, words ?? value)));
  }
  if (chosen) select.value = chosen;
}

function drawMenus(moved) {
  const { games, game, machine, seat, teachers, teacher } = state;
  offer($("game"), Object.entries(games).map(([name, { title }]) => [name, title]), game);
  offer($("machine"), games[game].machines.map((name) => [name]), machine);
  offer($("teacher"), teachers.map((name) => [name]), moved && teacher);
  $("seat").value = seat;
}

// If `renewed`, the form of settings is filled in again, over whatever has been typed there.
function draw(fresh, renewed = false) {
  const { game, seat, matchboxes, teachers } = fresh;
  const moved = !samePlace(fresh, state);
  if (fresh.deal !== state?.deal) verdicts = lifted = undefined;
  if (moved || !fresh.worstLoss) coaching = false;
  if (fresh.notice) tell(fresh.notice);
  state = fresh;
  remember(state);
  drawMenus(moved);
  drawRules(fresh.rules);
  Object.assign($("lesson"), { hidden: !fresh.lesson, textContent: fresh.lesson });
  $("about").textContent = fresh.about;
  $("record").textContent = fresh.career;
  $("invite").hidden = !fresh.shared;
  $("learning").hidden = $("controls").hidden = !teachers.length;
  $("train-most").hidden = !fresh.quick;
  $("open").hidden = $("boxes").hidden = !matchboxes;
  $("options").hidden = Boolean(matchboxes);
  drawPlay();
  drawTraining();
  drawPriority(fresh);
  drawSettings(fresh.options, renewed || moved);
  drawKept(fresh);
  if (!matchboxes) return;
  drawOpen(fresh);
  drawWall(matchboxes, `${game} ${seat} ${matchboxes.wall.length}`);
}

function drawRules(rules) {
  const [first, ...more] = rules.split("\n\n");
  const paragraph = (text) => html(/ {3}/.test(text) ? "pre" : "p", {}, text); // Some games draw their rules.
  $("how").replaceChildren(html("p", {}, html("b", {}, "The rules. "), first), ...more.map(paragraph));
}

// What to write on the person's moves: the solver's verdicts, the coach's stars, or nothing.
function currentAdvice() {
  if (verdicts) return { marks: verdicts, legend: "What each move does for you, if both sides then play perfectly." };
  if (!coaching) return undefined;
  const { stars, words } = state.advice;
  return { marks: Object.fromEntries(stars.map((action) => [action, STAR])), legend: words };
}

function drawPlay() {
  const { table, worstLoss, unbeatable, likeliest, solved } = state;
  drawTable(table, { advice: currentAdvice(), lifted, showValues: !state.priority });
  Object.assign($("verdicts"), { hidden: !solved, disabled: table.over });
  Object.assign($("beat"), { hidden: !worstLoss, ariaPressed: coaching });
  Object.assign($("likeliest"), { hidden: !unbeatable, ariaPressed: Boolean(likeliest) });
}

function drawTraining() {
  if (state.teachers.length) drawCharts(state, $("teacher").value);
  drawProof(state, $("teacher").value);
}

// The example is asked for again whenever the machine has changed.
async function drawExample() {
  if (coaching && exampleFor === state.stamp) return;
  const steps = coaching ? await (await request("beat", quoting())).json() : [];
  const title = state.unbeatable
    ? "One game that it loses by an unlikely move:"
    : "One game that its likeliest moves lose, as it plays now:";
  $("line-title").textContent = steps.length ? title : "";
  $("line").replaceChildren(...steps.map(exampleStep));
  exampleFor = coaching ? state.stamp : undefined;
}

function exampleStep({ squares, text, square, caption }) {
  const board = text === null ? miniBoard(squares, state.table.side, square) : html("pre", {}, text);
  return html("figure", {}, board, html("figcaption", {}, caption));
}

// Finding these takes as long as some training does, so they are asked for once that is over.
async function drawFaults() {
  if (!state?.matchboxes) return;
  if (faultsFor !== state.stamp) faults = await (await request("faults", quoting())).json();
  faultsFor = state.stamp;
  markFaults(faults);
}

async function download(query) {
  const response = await request("download", query);
  const header = response.headers.get("Content-Disposition");
  const [, name] = header.match(/filename\*=UTF-8''([^;]+)/) ?? header.match(/filename="?([^";]+)/);
  html("a", { href: URL.createObjectURL(await response.blob()), download: decodeURIComponent(name) }).click();
}

// Resolves to whether to go on. `yes` is the label of the button that agrees.
async function mayLeaveGame(yes) {
  if (!state.unfinished) return true;
  const warning = "You are in the middle of a game. It will be left unfinished, and the machine will learn nothing from it.";
  return confirmed(warning, yes);
}

// Put another machine in the place of this one.
function replaceMachine(name, body, yes) {
  perform(async () => {
    if (await mayLeaveGame(yes)) draw(await ask(name, body), true);
  });
}

async function train(total, opponent) {
  if (!(await mayLeaveGame("Train anyway"))) return;
  // Near the limit it trains what is left. At the limit, the server says what to do.
  let left = Math.min(total, state.gamesLeft || 1);
  while (left > 0) {
    const games = Math.min(total / FRAMES, left);
    draw(await ask("train", { games, opponent }));
    left -= games;
  }
}

// What the buttons do in the list of kept machines, by their `data-deed`.
const DEEDS = {
  open(machine) {
    if (samePlace(machine, state)) replaceMachine("open", { id: machine.id }, "Open it anyway");
    else send("open", { id: machine.id }, true);
  },
  async rename(machine) {
    const name = await askName(described(machine), machine.name);
    if (name !== null) send("rename", { id: machine.id, name });
  },
  download(machine) {
    perform(() => download({ id: machine.id }));
  },
  async delete(machine) {
    const agreed = await confirmed(`Delete this for good? ${described(machine)}.`, "Delete");
    if (agreed) send("delete", { id: machine.id }, true);
  },
};

async function showInvitation() {
  const { link, code, dots } = await ask("invitation");
  show(qrCode(dots), html("p", { class: "link" }, link), html("p", { class: "link" }, `Join code: ${code}`));
}

// The first click changes what lies under the pointer, so the second of a double click must not count.
const repeated = (event) => event.detail > 1;

// A button beside the board gives the focus back to it.
function onBoardButton(id, work) {
  $(id).addEventListener("click", () =>
    perform(async () => {
      await work();
      drawPlay();
      focusBoard();
    }),
  );
}

onBoardButton("new", async () => draw(await ask("new", {})));
onBoardButton("verdicts", async () => {
  verdicts = await ask("verdicts");
});
onBoardButton("beat", async () => {
  coaching = !coaching;
  verdicts = undefined;
  if (coaching && state.table.over) draw(await ask("new", {}));
});
onBoardButton("likeliest", async () => {
  if (await mayLeaveGame("Start again")) draw(await ask("new", { likeliest: !state.likeliest }));
});

$("choose").addEventListener("change", ({ target }) => {
  const chosen = Object.fromEntries(PLACE.map((id) => [id, $(id).value]));
  send("enter", target.id === "game" ? placeIn(chosen.game, state) : chosen);
});
$("board").addEventListener("pointerover", ({ target, pointerType }) => {
  if (pointerType !== "touch") lightLanding(target);
});
$("board").addEventListener("pointerleave", () => lightLanding());
$("play").addEventListener("click", ({ target }) => {
  const { action, lift } = target.closest("button")?.dataset ?? {};
  if (busy()) return;
  if (action !== undefined) return send("move", { action: +action });
  if (lift === undefined) return;
  lifted = lifted === +lift ? undefined : +lift;
  drawPlay();
});
$("teacher").addEventListener("change", drawTraining);
for (const button of document.querySelectorAll("[data-games]")) {
  button.addEventListener("click", () => {
    const opponent = $("teacher").value;
    perform(() => train(Number(button.dataset.games), opponent));
  });
}
$("rules").addEventListener("input", ({ target }) => {
  if (target.name === "rule") adoptRule(state.options, target.value);
  notePending();
});
$("settings").addEventListener("submit", (event) => {
  event.preventDefault();
  replaceMachine("reset", typedSettings(), "Reset anyway");
});
$("undo").addEventListener("click", (event) => {
  if (!repeated(event) && !busy()) replaceMachine("undo", {}, "Bring it back anyway");
});
$("download").addEventListener("click", () => perform(() => download(quoting("stamp"))));
$("upload").addEventListener("change", ({ target }) => {
  if (target.files.length) replaceMachine("upload", target.files[0], "Upload anyway");
  target.value = "";
});
$("kept").addEventListener("click", (event) => {
  const { deed, id } = event.target.dataset;
  if (!deed || repeated(event)) return;
  const machine = state.kept.find((each) => each.id === id);
  DEEDS[deed](machine);
});
$("boxes").addEventListener("click", ({ target }) => {
  const box = target.closest("[data-box]");
  if (box) lookInside(state.matchboxes, +box.dataset.box, faultsFor === state.stamp ? faults : []);
});
$("invite").addEventListener("click", () => perform(showInvitation));
for (const id of ["notice", "error"]) $(id).addEventListener("click", () => tell(""));
document.addEventListener("visibilitychange", () => {
  // On coming back to this tab, catch up with whatever has happened in another.
  if (!state || document.hidden || busy()) return;
  enqueue(async () => {
    try {
      await ask("check");
    } catch (error) {
      // The person asked for nothing, so any other failure is not shown.
      if (error instanceof OutOfDate) draw(error.state);
    }
    await drawExample();
    await drawFaults();
  });
});
for (const id of ["board", "spare", "moves", "wall"]) arrowKeys($(id));

perform(async () => {
  const first = await ask("state");
  const place = recall(first);
  if (first.notice) tell(first.notice);
  if (!place || samePlace(place, first)) draw(first);
  else draw(await ask("state", undefined, placeOf(place)));
});
