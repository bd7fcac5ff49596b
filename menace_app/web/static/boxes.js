// Matchboxes: the open ones, the wall of them all, and the inside of one.

import { $, counted, html, number, percent, show, svg } from "./dom.js";
import { arrow, centre, miniBoard, squareNumbers } from "./pictures.js";

const SIDE = 3;
const MARKED = 8; // How many of the costliest boxes are marked on the wall.
const bead = (cx, cy, r, fill) => svg("circle", { cx, cy, r, fill, stroke: "#333", "stroke-width": 0.025 });

// The server lists each colour as its name and its paint.
const nameOf = (colours, colour) => colours[colour][0];
const paintOf = (colours, colour) => colours[colour][1];

// How many beads a colour has, and how many after the game if that differs.
function beadCount({ count, after }) {
  if (after === undefined || after === count) return number(count);
  return `${number(count)} → ${number(after)}`;
}

// The board on a box. Each colour has a bead on its square or an arrow for its move, as large as its
// share; close up, a bead has its count too.
function boxBoard(box, colours, closeUp) {
  const most = Math.max(...box.beads.map((beads) => beads.count));
  const parts = box.beads.flatMap((beads) => {
    const { colour, square, from, count } = beads;
    const [x, y] = centre(square, SIDE);
    const paint = paintOf(colours, colour);
    const size = Math.sqrt(count / most);
    if (from !== null) return count ? [arrow({ from, to: square }, SIDE, paint, Math.max(0.18 * size, 0.03))] : [];
    if (!closeUp) return count ? [bead(x, y, Math.max(0.36 * size, 0.05), paint)] : [];
    const words = beadCount(beads);
    const fontSize = Math.min(0.27, 1.5 / words.length);
    const text = svg("text", { x, y: y + 0.4, "font-size": fontSize, "text-anchor": "middle" }, words);
    return [count && bead(x, y - 0.15, Math.max(0.26 * size, 0.05), paint), text];
  });
  const ringed = box.beads.find((beads) => beads.colour === box.drawn)?.square;
  return miniBoard(box.marks, SIDE, ringed, parts, closeUp && squareNumbers(box.marks.length, SIDE));
}

function matchbox(box, colours, title, ...notes) {
  const items = box.beads.map((beads) => {
    const squares = beads.from === null ? beads.square : `${beads.from} to ${beads.square}`;
    return html(
      "li",
      beads.colour === box.drawn ? { class: "drawn" } : {},
      svg("svg", { viewBox: "0 0 .4 .4" }, bead(0.2, 0.2, 0.18, paintOf(colours, beads.colour))),
      `${beadCount(beads)} ${nameOf(colours, beads.colour)}, square ${squares}`,
    );
  });
  return html(
    "div",
    { class: "matchbox" },
    html("h3", {}, title),
    boxBoard(box, colours, true),
    html("ul", {}, items),
    html("p", {}, notes),
  );
}

export function drawOpen({ matchboxes: { open, colours, forced }, likeliest, doomed, wayForward }) {
  const last = open.at(-1);
  const noBox = forced && html("p", { class: "quiet" }, "Its last move was the only one that it had, so it opened no box.");
  if (!last) return $("open").replaceChildren(noBox || html("p", {}, "It opens a box when it is its turn."));
  // When it resigns, the lesson is in the box before the empty one.
  const resigned = last.drawn === null;
  const shown = resigned && open.length > 1 ? open.at(-2) : last;
  const title = `Box ${shown.number}, ${shown === last ? "turned to match the board" : "from its move before"}`;
  const alike = `It had ${shown.moves} moves, but some are the same move turned or mirrored, and those share a colour.`;
  let heading = "Left open until the game ends";
  if (last.change) heading = "Reinforcement";
  else if (likeliest) heading = "Its boxes in this game";
  const parts = [
    matchbox(shown, colours, title, ...story(shown, last, colours, likeliest)),
    resigned && doomed && shown === last && html("p", {}, wayForward),
    noBox || (shown.moves > shown.beads.length && html("p", { class: "quiet" }, alike)),
    html("h3", {}, heading),
    html("div", { class: "left-open" }, open.map((box) => leftOpen(box, colours, likeliest))),
  ];
  $("open").replaceChildren(...parts.filter(Boolean));
}

// One of the row of boxes that this game has opened, with its bead or, after the game, its change.
function leftOpen(box, colours, likeliest) {
  let caption;
  if (box.change) caption = html("b", {}, box.change);
  else if (box.drawn === null) caption = "empty";
  else caption = `${likeliest ? "most" : "drew"} ${nameOf(colours, box.drawn)}`;
  return html("figure", {}, boxBoard(box, colours), html("figcaption", {}, `Box ${box.number}: `, caption));
}

// What happened at a box, in a game whose `last` box may be a later one.
function story(box, last, colours, likeliest) {
  if (box.drawn === null) return ["The box is empty: every move here has lost its beads, so it resigns."];
  const colour = nameOf(colours, box.drawn);
  const after = box.change && html("b", {}, ` After the game: ${box.change}.`);
  if (box !== last) {
    const led = `The ${colour} bead led to box ${last.number}, which is empty, so it resigned.`;
    return [`${led} That loss counts against this bead.`, after];
  }
  return [`${likeliest ? "It takes a colour with the most beads:" : "The bead drawn is"} ${colour}.`, after];
}

export function drawWall({ wall, open, colours }, identity) {
  if ($("wall").dataset.identity !== identity) buildWall(wall, identity);
  const opened = wall.filter((box) => box.opened).length;
  $("wall-title").textContent = `The wall: ${number(wall.length)} boxes, ${number(opened)} opened so far`;
  $("wall").classList.toggle("few", wall.length < 60);
  $("wall").querySelectorAll("button").forEach((button, place) => {
    const box = wall[place];
    const contents = JSON.stringify(box.beads);
    button.classList.toggle("unopened", !box.opened);
    button.classList.toggle("in-use", open.some((one) => one.number === box.number));
    if (button.dataset.contents !== contents) button.replaceChildren(boxBoard(box, colours), `${box.number}`);
    button.dataset.contents = contents;
  });
}

export function markFaults(faults) {
  const costliest = faults.slice(0, MARKED);
  for (const box of $("wall").querySelectorAll("button")) {
    const costly = costliest.some((fault) => fault.number === +box.dataset.box);
    box.classList.toggle("costly", costly);
    box.title = costly ? "One of its costliest boxes" : "";
  }
  let which = "It is marked";
  if (faults.length > MARKED) which = `The ${MARKED} that cost it most are marked`;
  else if (faults.length > 1) which = "They are marked";
  const boxes = counted(faults.length, "box", "boxes");
  const button = (box) => html("button", { "data-box": box.number }, `Look in box ${box.number}`);
  $("costliest").hidden = !faults.length;
  $("costliest").firstChild.textContent = `In ${boxes}, a likeliest move throws the game away. ${which} with “!”.`;
  $("costliest").lastChild.replaceChildren(...costliest.map(button));
}

function buildWall(wall, identity) {
  const shelves = [...new Set(wall.map((box) => box.move))].flatMap((move) => {
    const own = wall.filter((box) => box.move === move);
    const buttons = own.map((box, place) =>
      html("button", { "data-box": box.number, "aria-label": `Box ${box.number}`, tabindex: place ? -1 : 0 }),
    );
    const title = `Its move ${move}: ${counted(own.length, "box", "boxes")}`;
    return [html("h3", {}, title), html("div", { class: "shelf" }, buttons)];
  });
  $("wall").replaceChildren(...shelves);
  $("wall").dataset.identity = identity;
}

export function lookInside({ wall, colours }, boxNumber, faults) {
  const box = wall[boxNumber - 1];
  const note = `Opened ${counted(box.opened, "time")}.`;
  const { wrong, cost } = faults.find((fault) => fault.number === boxNumber) ?? {};
  const fault = wrong && [
    html("p", { class: "fault" }, html("b", {}, "What is wrong. "), wrong),
    html("p", { class: "quiet" }, `Against its weak lines, its likeliest moves lose ${percent(cost)} of all games in this box.`),
  ];
  show(matchbox(box, colours, `Box ${box.number}, for its move ${box.move}`, note), ...(fault || []));
}
