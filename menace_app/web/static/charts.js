// Two line charts. Lines differ in their dashes and are named at their ends, so colour is extra.

import { $, html, number, percent, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM, LINE] = [480, 150, 62, 104, 10, 24, 16];
const ENDINGS = { win: ["#0068a3", "none"], draw: ["#5b616c", "2 4"], loss: ["#b84e00", "8 4"] };

function chart(title, lines, [low, high], format) {
  const games = Math.max(lines[0].points.at(-1)[0], 10);
  const x = (played) => LEFT + (played / games) * (WIDTH - LEFT - RIGHT);
  const y = (value) => TOP + ((high - value) / (high - low)) * (HEIGHT - TOP - BOTTOM);
  const text = (x, y, words, more) => svg("text", { x, y, fill: "#5b616c", ...more }, words);
  const clearOfZero = (value) => Math.abs(y(value) - y(0)) > LINE;
  const levels = [0, ...[low, high / 2, high].filter(clearOfZero)].flatMap((value) => [
    svg("path", { d: `M${LEFT} ${y(value)}H${x(games)}`, stroke: "#e3dfd5" }),
    text(LEFT - 6, y(value) + 4, format(value), { "text-anchor": "end" }),
  ]);

  // From the lowest line up, push each name clear of the one below it.
  let floor = HEIGHT - BOTTOM + LINE;
  const last = (line) => line.points.at(-1)[1];
  const drawn = lines.toSorted((a, b) => last(a) - last(b)).flatMap((line) => {
    const [stroke, dashes] = line.look;
    const d = `M${line.points.map(([played, value]) => `${x(played)} ${y(value)}`).join("L")}h0`;
    floor = Math.min(y(last(line)), floor - LINE);
    return [
      svg("path", { d, stroke, fill: "none", "stroke-width": 2.5, "stroke-dasharray": dashes, "stroke-linecap": "round" }),
      text(x(games) + 6, floor + 4, `${line.name} ${format(last(line))}`, { fill: stroke, "font-weight": 600 }),
    ];
  });
  const summary = lines.map((line) => `${line.name} ${format(last(line))}`).join(", ");
  const axis = [text(LEFT, HEIGHT - 5, "0"), text(x(games), HEIGHT - 5, `${number(games)} games`, { "text-anchor": "end" })];
  const frame = { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title}: ${summary}` };
  return [html("h3", {}, title), svg("svg", frame, levels, axis, drawn)];
}

export function drawCharts({ totals, readings }, teacher) {
  const beads = totals.map(([, total]) => total);
  const unit = 10 ** Math.max(1, Math.floor(Math.log10(Math.max(...beads.map(Math.abs), 1))));
  const range = [Math.floor(Math.min(...beads) / unit) * unit, Math.ceil(Math.max(...beads, 1) / unit) * unit];
  const total = { name: "", look: ["#22262e", "none"], points: totals };
  const exact = Object.entries(ENDINGS).map(([name, look]) => ({
    name,
    look,
    points: readings.map(([played, against]) => [played, against[teacher][name]]),
  }));
  $("charts").replaceChildren(
    ...chart("Michie's plot: the running total of rewards", [total], range, number),
    ...(readings.length ? chart(`Its exact chances against ${teacher}`, exact, [0, 1], percent) : []),
  );
}
