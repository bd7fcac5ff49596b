// The board and the pieces beside it. What is legal, and who has won, comes from the server.

import { $, html, oneTabStop, percent, svg } from "./dom.js";
import { SIDES, arrow, picture } from "./pictures.js";

export const STAR = "★";
const SIGNED = { signDisplay: "exceptZero", minimumFractionDigits: 2, maximumFractionDigits: 2 };
const signed = (value) => value.toLocaleString("en", SIGNED);

// A move is shown on a square if it only puts something there, and no other move does so too.
function shownOnSquares(moves) {
  const alone = (move) => moves.filter((other) => other.to === move.to).length === 1;
  return moves.filter((move) => move.from === null && move.to !== null && alone(move));
}

// The moves that are shown neither on a square nor on a spare piece.
function shownInList(moves, table) {
  const onSquares = shownOnSquares(moves);
  const spare = table.spare.map(([action]) => action);
  return moves.filter((move) => !onSquares.includes(move) && !spare.includes(move.action));
}

// `table.moves` are the person's, and `table.considered` those that the machine had on its last turn.
// `view.advice` is a word or sign for some of the person's moves, with a legend. It takes the place
// of the machine's numbers. `view.lifted` is the square of a piece that the person has picked up.
export function drawTable(table, view) {
  const marks = view.advice?.marks ?? {};
  const rows = Math.ceil(table.squares.length / table.side);
  const focused = [...$("play").querySelectorAll("button")].indexOf(document.activeElement);
  $("play").style.setProperty("--side", table.side);
  $("play").style.setProperty("--rows", rows);
  $("board").hidden = table.text !== null;
  $("board").classList.toggle("gravity", table.gravity);
  Object.assign($("text"), { hidden: table.text === null, textContent: table.text });
  $("board").replaceChildren(...squareCells(table, view), arrows(table, rows, marks));
  $("spare").replaceChildren(...spareCells(table, view));
  $("moves").replaceChildren(...shownInList(table.moves, table).map((move) => moveButton(move, marks[move.action])));
  $("hand").replaceChildren(...table.hand.filter(Boolean).flatMap((words) => [picture(words), `In hand: ${words}`]));
  $("you").replaceChildren(...(table.you ? [picture(table.you), `You are ${SIDES[table.you] ?? table.you}`] : []));
  $("status").textContent = table.status;
  drawOptions(table.spare.length ? [] : shownInList(table.considered, table), view.showValues);
  $("legend").textContent = view.advice?.legend ?? legend();
  for (const group of [$("board"), $("spare"), $("moves")]) {
    oneTabStop(group, group.querySelector('[aria-disabled="false"]') ?? group.firstChild);
  }
  if (focused >= 0) focusBoard(focused);
}

function squareCells(table, view) {
  const { moves, side, gravity } = table;
  const placings = shownOnSquares(moves);
  const thoughts = shownOnSquares(table.considered);
  return table.squares.map((words, at) => {
    const placed = placings.find((move) => move.to === at);
    const dropped = gravity && placings.find((move) => move.to % side === at % side);
    const carried = moves.find((move) => move.from === view.lifted && move.to === at);
    return cell(view, {
      noun: gravity ? `column ${at % side}, row ${Math.floor(at / side)}` : `square ${table.labels[at]}`,
      label: table.labels[at],
      words,
      plays: (placed || dropped || carried)?.action,
      lifts: moves.some((move) => move.from === at) ? at : undefined,
      advised: placed?.action,
      thought: thoughts.find((move) => move.to === at),
      classes: [table.line.includes(at) && "ending", carried && "target", placed && "landing"],
    });
  });
}

function spareCells(table, view) {
  return table.spare.map(([action, label, words]) =>
    cell(view, {
      noun: `piece ${label}`,
      label,
      words,
      plays: table.legal.includes(action) ? action : undefined,
      advised: action,
      thought: table.considered.find((move) => move.action === action),
    }),
  );
}

// The button for a square or a spare piece, which holds what `words` describe. A click on it `plays`
// an action, or `lifts` the piece on a square. It shows the advice on the action `advised`, or else
// the machine's `thought` of moving there.
function cell({ advice, lifted, showValues }, { noun, label, words, plays, lifts, advised, thought, classes = [] }) {
  const mark = advice?.marks[advised];
  const chance = !advice && thought?.chance > 0 && percent(thought.chance);
  const value = !advice && showValues && Number.isFinite(thought?.value) && signed(thought.value);
  const spoken = [
    noun,
    words in SIDES ? `${SIDES[words]} pawn` : words || "empty",
    mark,
    chance && `its chance was ${chance}`,
    value && `its value was ${value}`,
    classes.includes("ending") && "it ended the game",
  ];
  const attributes = {
    class: ["cell", thought?.chosen && "chosen", ...classes].filter(Boolean).join(" "),
    "aria-disabled": plays === undefined && lifts === undefined,
    "aria-label": spoken.filter(Boolean).join(", "),
  };
  if (plays !== undefined) attributes["data-action"] = plays;
  if (lifts !== undefined) {
    attributes["data-lift"] = lifts;
    attributes["aria-pressed"] = lifts === lifted;
  }
  return html(
    "button",
    attributes,
    picture(words),
    html("small", { class: "number" }, `${label}`),
    value && html("small", { class: "value" }, value),
    chance && html("small", { class: "chance" }, chance),
    mark && html("b", mark === STAR ? { class: "star" } : {}, mark),
  );
}

function moveButton({ action, name }, mark) {
  return html("button", { "data-action": action, "aria-disabled": false }, name, mark && html("b", {}, mark));
}

// Where pieces move, a grey arrow shows the machine's last move, and a yellow one each starred move.
function arrows({ moves, considered, side }, rows, marks) {
  const travels = (move) => move.from !== null && move.to !== null;
  const made = considered.filter((move) => travels(move) && move.chosen);
  const starred = moves.filter((move) => travels(move) && marks[move.action] === STAR);
  return svg(
    "svg",
    { class: "arrows", viewBox: `0 0 ${side} ${rows}`, "aria-hidden": true },
    made.map((move) => arrow(move, side, "#b9bfc7", 0.05)),
    starred.map((move) => arrow(move, side, "#e8c62a", 0.1)),
  );
}

// With gravity, any square of a column plays it, so the one to light is where the mark will land.
export function lightLanding(pointedAt) {
  const action = pointedAt?.closest(".gravity .cell")?.dataset.action;
  for (const cell of $("board").querySelectorAll(".landing")) cell.classList.toggle("lit", cell.dataset.action === action);
}

function legend() {
  const chances = $("play").querySelector(".chance") && "Percentages: its chance of each move, on its last turn.";
  const values = $("play").querySelector(".value") && "Signed numbers: what it thought each was worth, where a win is +1 and a loss −1.";
  return [chances, values].filter(Boolean).join(" ");
}

// The focus goes to a move that can be made. With none, it stays on the board, where Enter does nothing.
export function focusBoard(place = 0) {
  const buttons = [...$("play").querySelectorAll("button")];
  const playable = (button) => button?.dataset.action !== undefined;
  const starred = buttons.find((button) => playable(button) && button.textContent.includes(STAR));
  const target = buttons.find((button) => button.classList.contains("target"));
  const previous = buttons[place];
  const move = playable(previous) ? previous : buttons.find(playable);
  const square = previous?.closest("#board") ? previous : buttons[0];
  (target ?? starred ?? move ?? square).focus({ preventScroll: true });
}

// The machine's last choice, where its moves are not squares on which to write the numbers.
function drawOptions(options, showValues) {
  const known = options.filter((move) => move.chance !== null);
  const valued = showValues && known.some((move) => move.value !== null);
  const row = ({ name, chance, value, chosen }) =>
    html(
      "tr",
      chosen ? { class: "drawn" } : {},
      html("td", {}, name),
      html("td", {}, html("meter", { value: chance, "aria-hidden": true }), ` ${percent(chance)}`),
      valued && html("td", {}, value === null ? "" : signed(value)),
    );
  const heading = (words) => html("th", {}, words);
  const head = html("tr", {}, heading("On its last turn"), heading("Chance"), valued && heading("Value"));
  $("options").replaceChildren(...(known.length ? [head, ...known.map(row)] : []));
}

export function drawPriority({ priority: ranks, tied, table }) {
  if (!ranks) return $("priority").replaceChildren();
  if (!ranks.length) return $("priority").replaceChildren(html("p", {}, "Its priority board appears when it has placed a piece."));
  const grid = html("div", { class: "ranks" });
  grid.style.setProperty("--side", table.side);
  ranks.forEach((rank, square) => {
    const cell = grid.appendChild(html("span", table.chosen.includes(square) ? { class: "chosen" } : {}, rank && `${rank}`));
    const light = 28 + (68 * (rank - 1)) / (ranks.length - 1);
    if (rank) Object.assign(cell.style, { background: `hsl(205 55% ${light}%)`, color: light < 46 ? "white" : "black" });
  });
  $("priority").replaceChildren(
    html("h3", {}, "Priority board, on its last turn: 1 has the highest sum"),
    grid,
    html("p", { class: "quiet" }, whyThatSquare(ranks, tied)),
  );
}

function whyThatSquare(ranks, tied) {
  if (tied.length === 1) return "It took the free square with the highest sum.";
  if (tied.every((square) => ranks[square] === 1)) {
    return `Its network gave ${tied.length} free squares the same top sum, so it took the first of them.`;
  }
  return (
    "The ranks are those of its network's sums. But it squashes each sum into a narrow range before it chooses, " +
    `and ${tied.length} squares then came out equal. So it took the first of those, square ${tied[0]}, whatever its rank.`
  );
}
