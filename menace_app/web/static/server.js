// Talking to the server: one request at a time, in the order that they were asked for.

import { $ } from "./dom.js";

const PATIENCE = 1000; // Milliseconds, after which the page says that it is working.
const main = document.querySelector("main");
let queue = Promise.resolve();
let waiting = 0;

// The server did nothing, because the page showed something other than it has. Here is what it has.
export class OutOfDate extends Error {
  constructor(state) {
    super(state.notice);
    this.state = state;
  }
}

export async function request(name, query, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const post = { method: "POST", ...(body instanceof File ? { body } : json) };
  const began = Date.now();
  const clock = setInterval(() => showProgress(began), PATIENCE);
  const response = await fetch(`/api/${name}?${new URLSearchParams(query)}`, body && post)
    .catch(() => {
      throw new Error("The server does not answer. Is menace-gym play --web still running? Your machines are kept.");
    })
    .finally(() => {
      clearInterval(clock);
      $("progress").hidden = true;
    });
  if (response.status === 409) throw new OutOfDate(await response.json());
  if (response.ok) return response;
  const fallback = response.status === 413 ? "That file is too large to be a machine." : response.statusText;
  throw new Error((await response.json().catch(() => ({}))).error ?? fallback);
}

function showProgress(began) {
  $("seconds").textContent = Math.round((Date.now() - began) / 1000);
  $("progress").hidden = false;
}

export const busy = () => waiting > 0;

export function tell(message, fault = false) {
  for (const [id, shown] of [["error", fault], ["notice", !fault]]) {
    Object.assign($(id), { textContent: shown && message ? message : "", hidden: !(shown && message) });
  }
}

export function act(work) {
  main.ariaBusy = ++waiting > 0;
  queue = queue
    .then(work)
    .catch((error) => tell(error.message, true))
    .then(() => (main.ariaBusy = --waiting > 0));
}
