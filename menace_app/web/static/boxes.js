// Matchboxes: the open ones, the wall of them all, and the inside of one.

import { shape } from "./board.js";
import { $, html, number, svg } from "./dom.js";

const centre = (square) => [(square % 3) + 0.5, Math.floor(square / 3) + 0.5];

export function miniBoard(marks, ringed, ...extras) {
  const [x, y] = centre(ringed);
  return svg(
    "svg",
    { class: "mini", viewBox: "0 0 3 3", "aria-hidden": true },
    svg("path", { d: "M1 0v3M2 0v3M0 1h3M0 2h3", stroke: "#c9bfa8", "stroke-width": 0.03 }),
    marks.map((words, square) => shape(words, ...centre(square))),
    ringed < marks.length &&
      svg("rect", { x: x - 0.47, y: y - 0.47, width: 0.94, height: 0.94, fill: "none", stroke: "#111", "stroke-width": 0.06 }),
    ...extras,
  );
}

const bead = (cx, cy, r, fill) => svg("circle", { cx, cy, r, fill, stroke: "#333", "stroke-width": 0.025 });

// On each square, one bead whose area shows that colour's share; or, close up, its count too.
function label(box, colours, closeUp) {
  const most = Math.max(...box.beads.map((beads) => beads.count));
  const parts = box.beads.flatMap(({ colour, square, count }) => {
    const [x, y] = centre(square);
    const size = Math.sqrt(count / most);
    if (!closeUp) return count ? [bead(x, y, Math.max(0.36 * size, 0.05), colours[colour][1])] : [];
    const text = svg("text", { x, y: y + 0.4, "font-size": 0.27, "text-anchor": "middle" }, number(count));
    return [count && bead(x, y - 0.15, Math.max(0.26 * size, 0.05), colours[colour][1]), text];
  });
  return miniBoard(box.marks, box.beads.find((beads) => beads.colour === box.drawn)?.square, parts);
}

function matchbox(box, colours, title, note) {
  const items = box.beads.map(({ colour, square, count }) =>
    html(
      "li",
      colour === box.drawn ? { class: "drawn" } : {},
      svg("svg", { viewBox: "0 0 .4 .4" }, bead(0.2, 0.2, 0.18, colours[colour][1])),
      `${number(count)} ${colours[colour][0]}, square ${square}`,
    ),
  );
  const parts = [html("h3", {}, title), label(box, colours, true), html("ul", {}, items), html("p", {}, note)];
  return html("div", { class: "matchbox" }, parts);
}

export function drawOpen({ open, colours }) {
  const last = open.at(-1);
  if (!last) return $("open").replaceChildren(html("p", {}, "It opens a box when it is its turn."));
  const drawn = (box) => (box.drawn === null ? "empty" : `drew ${colours[box.drawn][0]}`);
  const figures = open.map((box) =>
    html("figure", {}, label(box, colours), html("figcaption", {}, `Box ${box.number}: `, box.change ? html("b", {}, box.change) : drawn(box))),
  );
  const note = last.drawn === null ? "The box is empty." : `The bead drawn is ${colours[last.drawn][0]}.`;
  const after = last.change && html("b", {}, ` After the game: ${last.change}.`);
  $("open").replaceChildren(
    matchbox(last, colours, `Box ${last.number}, turned to match the board`, [note, after]),
    html("h3", {}, last.change ? "Reinforcement" : "Left open until the game ends"),
    html("div", { class: "left-open" }, figures),
  );
}

export function drawWall({ wall, open, colours }, identity) {
  if ($("wall").dataset.identity !== identity) buildWall(wall, identity);
  const opened = wall.filter((box) => box.opened).length;
  $("wall-title").textContent = `The wall: ${number(wall.length)} boxes, ${number(opened)} opened so far`;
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
  $("contents").replaceChildren(matchbox(box, colours, `Box ${box.number}, for its move ${box.move}`, note));
  $("inside").showModal();
}
