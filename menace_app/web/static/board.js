// The board and the pieces beside it. What is legal, and who has won, comes from the server.

import { $, html, percent, svg } from "./dom.js";

// A mark or a piece, from its description in words, in a square of side 1 around (x, y).
export function shape(words, x = 0.5, y = 0.5) {
  const pen = { class: words, fill: "none", "stroke-width": 0.11, "stroke-linecap": "round" };
  if (words === "") return null;
  if (words === "O") return svg("circle", { ...pen, cx: x, cy: y, r: 0.25 });
  if (words === "X") return svg("path", { ...pen, d: `M${x - 0.22} ${y - 0.22}l.44 .44m0 -.44l-.44 .44` });
  const has = (word) => words.split(" ").includes(word);
  const r = has("big") ? 0.32 : 0.19;
  const body = { x: x - r, y: y - r, width: 2 * r, height: 2 * r, rx: has("round") ? r : 0.02 };
  return svg(
    "g",
    { stroke: "#111", "stroke-width": 0.02 },
    svg("rect", { ...body, fill: has("dark") ? "#33261a" : "#f0c878" }),
    has("hollow") && svg("circle", { cx: x, cy: y, r: 0.45 * r, fill: "white" }),
  );
}

const picture = (words) => svg("svg", { viewBox: "0 0 1 1", "aria-hidden": true }, shape(words));

// `advice` is a word or sign for some of the moves, with a legend. It takes the place of the percentages.
export function drawTable(table, advice) {
  const verdicts = advice?.marks ?? {};
  function cell(action, noun, label, words) {
    const chance = !advice && table.chances[action] > 0 && percent(table.chances[action]);
    const spoken = [`${noun} ${label}`, words || "empty", verdicts[action], chance && `its chance was ${chance}`];
    return html(
      "button",
      {
        class: table.chosen.includes(action) ? "cell chosen" : "cell",
        "data-action": action,
        "aria-disabled": !table.legal.includes(action),
        "aria-label": spoken.filter(Boolean).join(", "),
      },
      picture(words),
      html("small", { class: "number" }, `${label}`),
      chance && html("small", { class: "chance" }, chance),
      verdicts[action] && html("b", verdicts[action] === "★" ? { class: "star" } : {}, verdicts[action]),
    );
  }

  const focused = document.activeElement.dataset.action;
  $("board").style.setProperty("--side", table.side);
  $("board").replaceChildren(...table.squares.map((words, s) => cell(s, "square", s, words)));
  $("spare").replaceChildren(...table.spare.map(([a, label, words]) => cell(a, "piece", label, words)));
  $("hand").replaceChildren(...table.hand.flatMap((words) => [picture(words), `In hand: ${words || "nothing"}`]));
  $("status").textContent = table.status;
  const percentages = $("table").querySelector(".chance") && "The percentages were the machine's chances of each move, on its last turn.";
  $("legend").textContent = advice?.legend ?? percentages;
  $("verdicts").disabled = table.over;
  if (focused !== undefined) {
    const next = table.legal.includes(+focused) ? focused : table.legal[0];
    (document.querySelector(`[data-action="${next}"]`) ?? $("new")).focus();
  }
}

export function drawPriority(ranks) {
  if (!ranks) return $("priority").replaceChildren();
  const grid = html("div", { class: "ranks" });
  grid.style.setProperty("--side", Math.sqrt(ranks.length));
  for (const rank of ranks) {
    const light = 28 + (68 * (rank - 1)) / (ranks.length - 1);
    const square = grid.appendChild(html("span", {}, `${rank}`));
    Object.assign(square.style, { background: `hsl(205 55% ${light}%)`, color: light < 46 ? "white" : "black" });
  }
  const note = "How it ranks the squares. With very strong weights it can no longer tell the best apart, and takes the first free one.";
  $("priority").replaceChildren(html("h3", {}, "Priority board: 1 is its favourite"), grid, html("p", { class: "quiet" }, note));
}
