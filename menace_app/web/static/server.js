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

function post(body) {
  if (body instanceof File) return { method: "POST", body };
  return { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
}

// A request with a `body` is a POST, and any other is a GET.
export async function request(name, query, body) {
  const began = Date.now();
  const clock = setInterval(() => showProgress(began), PATIENCE);
  let response;
  try {
    response = await fetch(`/api/${name}?${new URLSearchParams(query)}`, body ? post(body) : {});
  } catch {
    throw new Error("The server does not answer. Is menace-gym play --web still running? Your machines are kept.");
  } finally {
    clearInterval(clock);
    $("progress").hidden = true;
  }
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

function showMessages(notice, error) {
  Object.assign($("notice"), { textContent: notice, hidden: !notice });
  Object.assign($("error"), { textContent: error, hidden: !error });
}

// Show a notice in place of any earlier notice or error. An empty one clears them.
export const tell = (notice) => showMessages(notice, "");

// Do some work once all earlier work is done, and show any error that it throws.
export function enqueue(work) {
  waiting += 1;
  main.ariaBusy = true;
  queue = queue
    .then(work)
    .catch((error) => showMessages("", error.message))
    .then(() => {
      waiting -= 1;
      main.ariaBusy = busy();
    });
}
