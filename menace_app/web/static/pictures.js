// Marks, pieces, arrows and small boards. A square has side 1.

import { svg } from "./dom.js";

const PAWN = "m-.24 .34v-.08q.15 -.1 .16 -.3a.15 .15 0 1 1 .16 0q.01 .2 .16 .3v.08z";
const OUTLINE = { stroke: "#111", "stroke-width": 0.02 };

export const SIDES = { W: "White", B: "Black" };

export const centre = (square, columns) => [(square % columns) + 0.5, Math.floor(square / columns) + 0.5];

// A mark or a piece, from its description in words, around (x, y). Other words are written out.
function shape(words, x = 0.5, y = 0.5) {
  const pen = { class: words, fill: "none", "stroke-width": 0.11, "stroke-linecap": "round" };
  if (words === "") return null;
  if (words === "O") return svg("circle", { ...pen, cx: x, cy: y, r: 0.25 });
  if (words === "X") return svg("path", { ...pen, d: `M${x - 0.22} ${y - 0.22}l.44 .44m0 -.44l-.44 .44` });
  if (words === "W" || words === "B") return pawn(words, x, y);
  const attributes = words.split(" ");
  if (attributes.includes("hollow") || attributes.includes("filled")) return quartoPiece(attributes, x, y);
  return writtenOut(words, x, y);
}

function pawn(side, x, y) {
  return svg("path", { ...OUTLINE, d: `M${x} ${y}${PAWN}`, fill: side === "W" ? "white" : "#33261a" });
}

function quartoPiece(attributes, x, y) {
  const has = (word) => attributes.includes(word);
  const r = has("big") ? 0.32 : 0.19;
  const body = { x: x - r, y: y - r, width: 2 * r, height: 2 * r, rx: has("round") ? r : 0.02 };
  return svg(
    "g",
    OUTLINE,
    svg("rect", { ...body, fill: has("dark") ? "#33261a" : "#f0c878" }),
    has("hollow") && svg("circle", { cx: x, cy: y, r: 0.45 * r, fill: "white" }),
  );
}

// Browsers do not set type smaller than a pixel well, so it is set large and scaled down.
function writtenOut(words, x, y) {
  const size = Math.min(0.5, 1.4 / words.length);
  const transform = `translate(${x} ${y + size / 3}) scale(${size / 20})`;
  return svg("text", { transform, "font-size": 20, "text-anchor": "middle" }, words);
}

export const picture = (words) => svg("svg", { viewBox: "0 0 1 1", "aria-hidden": true }, shape(words));

// From near the middle of one square to near the middle of another.
export function arrow(move, columns, fill, width) {
  const [x, y] = centre(move.from, columns);
  const [x2, y2] = centre(move.to, columns);
  // It is drawn along the x axis, with its head from `neck` to `tip`, and then turned into place.
  const tip = Math.hypot(x2 - x, y2 - y) - 0.22;
  const neck = tip - 0.14 - width;
  const half = width / 2;
  const barb = half + 0.08;
  const d = `M.22 ${-half}H${neck}V${-barb}L${tip} 0L${neck} ${barb}V${half}H.22z`;
  const transform = `translate(${x} ${y}) rotate(${(Math.atan2(y2 - y, x2 - x) * 180) / Math.PI})`;
  return svg("path", { d, transform, fill, stroke: "#333", "stroke-width": 0.02 });
}

// Each square's number, in its corner.
export const squareNumbers = (count, columns) =>
  Array.from({ length: count }, (_, square) => {
    const [x, y] = centre(square, columns);
    return svg("text", { class: "square-number", transform: `translate(${x - 0.42} ${y - 0.22}) scale(.012)`, "font-size": 20 }, `${square}`);
  });

// A small board, with a frame around the square `ringed` if there is one, and `extras` drawn on top.
export function miniBoard(marks, columns, ringed, ...extras) {
  const rows = Math.ceil(marks.length / columns);
  const between = (count, line) => Array.from({ length: count - 1 }, (_, place) => line(place + 1)).join("");
  const d = between(columns, (x) => `M${x} 0v${rows}`) + between(rows, (y) => `M0 ${y}h${columns}`);
  const [x, y] = centre(ringed, columns);
  return svg(
    "svg",
    { class: "mini", viewBox: `0 0 ${columns} ${rows}`, "aria-hidden": true },
    svg("path", { d, stroke: "#c9bfa8", "stroke-width": 0.03 }),
    marks.map((words, square) => shape(words, ...centre(square, columns))),
    Number.isInteger(ringed) &&
      svg("rect", { x: x - 0.47, y: y - 0.47, width: 0.94, height: 0.94, fill: "none", stroke: "#111", "stroke-width": 0.06 }),
    ...extras,
  );
}

// `dots` says, row by row, which are dark. A scanner needs a margin of four dots.
export function qrCode(dots) {
  const d = dots.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ""))).join("");
  const size = dots.length + 8;
  const frame = { class: "qr", viewBox: `-4 -4 ${size} ${size}`, role: "img", "aria-label": "The link as a QR code" };
  return svg("svg", frame, svg("path", { d }));
}
