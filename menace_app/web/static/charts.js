// Two line charts, and what is proved beside them.
// Lines differ in their dashes and are named at their ends, so colour is extra.

import { $, html, number, percent, svg } from "./dom.js";

const WIDTH = 480;
const HEIGHT = 132;
const TOP = 10; // The margins above and below the plot.
const BOTTOM = 24;
const LINE = 16; // The height of a line of type.
const LETTER = 9.6; // The width of a digit, in the larger type that a phone has.
const ENDINGS = [
  { name: "win", stroke: "#0068a3", dashes: "none" },
  { name: "draw", stroke: "#5b616c", dashes: "2 4" },
  { name: "loss", stroke: "#b84e00", dashes: "8 4" },
];

// Each line has a name, a stroke, dashes, and points that are [games played, value].
function chart(title, lines, [low, high], format) {
  const [first] = lines[0].points[0];
  const games = Math.max(lines[0].points.at(-1)[0], first + 10);
  const last = (line) => line.points.at(-1)[1];
  const name = (line) => `${line.name} ${format(last(line))}`;
  const margin = (least, labels) => Math.max(least, ...labels.map((words) => 8 + LETTER * words.length));
  const left = margin(62, [low, high / 2, high].map(format));
  const right = margin(104, lines.map(name));
  const x = (played) => left + ((played - first) / (games - first)) * (WIDTH - left - right);
  const y = (value) => TOP + ((high - value) / (high - low)) * (HEIGHT - TOP - BOTTOM);
  const text = (x, y, words, more) => svg("text", { x, y, fill: "#5b616c", ...more }, words);
  const clearOfZero = (value) => Math.abs(y(value) - y(0)) > LINE;
  const levels = [0, ...[low, high / 2, high].filter(clearOfZero)].flatMap((value) => [
    svg("path", { d: `M${left} ${y(value)}H${x(games)}`, stroke: "#e3dfd5" }),
    text(left - 6, y(value) + 4, format(value), { "text-anchor": "end" }),
  ]);

  // From the lowest line up, push each name clear of the one below it.
  let floor = HEIGHT - BOTTOM + LINE;
  const drawn = lines.toSorted((a, b) => last(a) - last(b)).flatMap((line) => {
    const { stroke, dashes } = line;
    const d = `M${line.points.map(([played, value]) => `${x(played)} ${y(value)}`).join("L")}h0`;
    floor = Math.min(y(last(line)), floor - LINE);
    return [
      svg("path", { d, stroke, fill: "none", "stroke-width": 2.5, "stroke-dasharray": dashes, "stroke-linecap": "round" }),
      text(x(games) + 6, floor + 4, name(line), { fill: stroke, "font-weight": 600 }),
    ];
  });
  const summary = lines.map(name).join(", ");
  const axis = [
    text(left, HEIGHT - 5, number(first)),
    text(x(games), HEIGHT - 5, `${number(games)} games`, { "text-anchor": "end" }),
  ];
  const frame = { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title}: ${summary}` };
  return [html("h3", {}, title), svg("svg", frame, levels, axis, drawn)];
}

// The machine's chance of an ending. Against any teacher but the three fixed ones, it is their mean.
function chance(against, teacher, ending) {
  const opponents = teacher in against ? [against[teacher]] : Object.values(against);
  return opponents.reduce((sum, reading) => sum + reading[ending], 0) / opponents.length;
}

function rewardsChart(totals) {
  const values = totals.map(([, total]) => total);
  // The axis ends at round numbers: multiples of a power of ten, which is at least 10.
  const largest = Math.max(...values.map(Math.abs), 1);
  const unit = 10 ** Math.max(1, Math.floor(Math.log10(largest)));
  const low = Math.floor(Math.min(...values) / unit) * unit;
  const high = Math.ceil(Math.max(...values, 1) / unit) * unit;
  const line = { name: "", stroke: "#22262e", dashes: "none", points: totals };
  return chart("Michie's plot: the running total of rewards", [line], [low, high], number);
}

function chancesChart(readings, teacher) {
  if (!readings.length) return [];
  const lines = ENDINGS.map((ending) => ({
    ...ending,
    points: readings.map(([played, against]) => [played, chance(against, teacher, ending.name)]),
  }));
  const [, against] = readings[0];
  const opponent = teacher in against ? teacher : "the three, on average";
  return chart(`Its exact chances against ${opponent}`, lines, [0, 1], percent);
}

export function drawCharts({ totals, readings }, teacher) {
  $("charts").replaceChildren(...rewardsChart(totals), ...chancesChart(readings, teacher));
}

export function drawProof(state, teacher) {
  $("badge").hidden = !state.unbeatable;
  $("way-forward").textContent = state.wayForward ?? "";
  $("risk").textContent = riskInWords(state, teacher);
}

function riskInWords({ readings, worstLoss, unbeatable, likeliest, doomed }, teacher) {
  if (!readings.length) return "There are no exact chances here: it would take too long to ask it about every position.";
  const risk = `a player who knows its odds can win ${percent(worstLoss)} of games`;
  if (doomed) return `As it plays now, ${risk}.`;
  if (likeliest) return "It now plays only its likeliest moves against you, and does not learn from these games. Try to beat it.";
  if (unbeatable) return worstLoss ? `But it still chooses by chance, so ${risk}.` : "";
  const words = `The badge is for a machine whose likeliest moves never lose. As it plays now, ${risk}.`;
  const [, against] = readings.at(-1);
  const chartFlatters = ["careful", "perfect"].includes(teacher) && worstLoss > chance(against, teacher, "loss") + 0.05;
  if (!chartFlatters) return words;
  return `${words} The chart is only against ${teacher}, which never makes some of that player's moves, so it teaches no answer to them.`;
}
