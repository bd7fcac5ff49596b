// Matchboxes: the open ones, the wall of them all, and the inside of one.

import { $, html, number, show, svg } from "./dom.js";
import { arrow, centre, miniBoard } from "./pictures.js";

const SIDE = 3;
const bead = (cx, cy, r, fill) => svg("circle", { cx, cy, r, fill, stroke: "#333", "stroke-width": 0.025 });
const counted = ({ count, after }) => (after === undefined || after === count ? number(count) : `${number(count)} → ${number(after)}`);

// For each colour, a bead on its square or an arrow for its move, as large as its share; close up, its count too.
function label(box, colours, closeUp) {
  const most = Math.max(...box.beads.map((beads) => beads.count));
  const parts = box.beads.flatMap((beads) => {
    const { colour, square, from, count } = beads;
    const [[x, y], paint, size] = [centre(square, SIDE), colours[colour][1], Math.sqrt(count / most)];
    if (from !== null) return count ? [arrow({ from, to: square }, SIDE, paint, Math.max(0.18 * size, 0.03))] : [];
    if (!closeUp) return count ? [bead(x, y, Math.max(0.36 * size, 0.05), paint)] : [];
    const words = counted(beads);
    const text = svg("text", { x, y: y + 0.4, "font-size": Math.min(0.27, 1.5 / words.length), "text-anchor": "middle" }, words);
    return [count && bead(x, y - 0.15, Math.max(0.26 * size, 0.05), paint), text];
  });
  return miniBoard(box.marks, SIDE, box.beads.find((beads) => beads.colour === box.drawn)?.square, parts);
}

function matchbox(box, colours, title, ...notes) {
  const items = box.beads.map((beads) =>
    html(
      "li",
      beads.colour === box.drawn ? { class: "drawn" } : {},
      svg("svg", { viewBox: "0 0 .4 .4" }, bead(0.2, 0.2, 0.18, colours[beads.colour][1])),
      `${counted(beads)} ${colours[beads.colour][0]}, square ${beads.from === null ? "" : `${beads.from} to `}${beads.square}`,
    ),
  );
  return html("div", { class: "matchbox" }, html("h3", {}, title), label(box, colours, true), html("ul", {}, items), html("p", {}, notes));
}

export function drawOpen({ open, colours, forced }, likeliest) {
  const last = open.at(-1);
  const noBox = forced && html("p", { class: "quiet" }, "Its last move was the only one that it had, so it opened no box.");
  if (!last) return $("open").replaceChildren(noBox || html("p", {}, "It opens a box when it is its turn."));
  const drawn = (box) => (box.drawn === null ? "empty" : `${likeliest ? "most" : "drew"} ${colours[box.drawn][0]}`);
  const figure = (box) =>
    html("figure", {}, label(box, colours), html("figcaption", {}, `Box ${box.number}: `, box.change ? html("b", {}, box.change) : drawn(box)));
  const choice = likeliest ? "It takes a colour with the most beads:" : "The bead drawn is";
  const note = last.drawn === null ? "The box is empty." : `${choice} ${colours[last.drawn][0]}.`;
  const after = last.change && html("b", {}, ` After the game: ${last.change}.`);
  const alike = `It had ${last.moves} moves, but some are the same move turned or mirrored, and those share a colour.`;
  const parts = [
    matchbox(last, colours, `Box ${last.number}, turned to match the board`, note, after),
    noBox || (last.moves > last.beads.length && html("p", { class: "quiet" }, alike)),
    html("h3", {}, last.change ? "Reinforcement" : likeliest ? "Its boxes in this game" : "Left open until the game ends"),
    html("div", { class: "left-open" }, open.map(figure)),
  ];
  $("open").replaceChildren(...parts.filter(Boolean));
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
    if (button.dataset.contents !== contents) button.replaceChildren(label(box, colours), `${box.number}`);
    button.dataset.contents = contents;
  });
}

function buildWall(wall, identity) {
  const shelves = [...new Set(wall.map((box) => box.move))].flatMap((move) => {
    const own = wall.filter((box) => box.move === move);
    const buttons = own.map((box, place) =>
      html("button", { "data-box": box.number, "aria-label": `Box ${box.number}`, tabindex: place ? -1 : 0 }),
    );
    const title = `Its move ${move}: ${number(own.length)} box${own.length > 1 ? "es" : ""}`;
    return [html("h3", {}, title), html("div", { class: "shelf" }, buttons)];
  });
  $("wall").replaceChildren(...shelves);
  $("wall").dataset.identity = identity;
}

export function lookInside({ wall, colours }, boxNumber) {
  const box = wall[boxNumber - 1];
  const note = `Opened ${number(box.opened)} time${box.opened === 1 ? "" : "s"}.`;
  show(matchbox(box, colours, `Box ${box.number}, for its move ${box.move}`, note));
}
