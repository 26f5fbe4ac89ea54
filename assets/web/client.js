// Talks to the server through the Gradio component's server functions.

import { count } from "./format.js";

const MAX_CHARACTERS = 1_000_000; // far beyond any context, and within the server's limit on a body
const OFFLINE = "The server does not answer. Your text is still here.";
const STREAM_MS = 100; // between updates of an answer; drawing each token would slow a model on the same machine
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
let server;

// The key lasts as long as the tab, so the next person at a shared computer gets a lab of their own.
export const key = (sessionStorage.prefixLabKey ??= `pl-${randomHex(16)}`);

export const inLessons = new URLSearchParams(location.search).has("lesson");

function randomHex(bytes) {
  return [...crypto.getRandomValues(new Uint8Array(bytes))].map((n) => n.toString(16).padStart(2, "0")).join("");
}

export function connect(functions) {
  server = functions;
}

// Resolves to the action's result, or to {refused: reason}.
export async function act(action, args = {}) {
  const size = JSON.stringify(args).length;
  if (size > MAX_CHARACTERS) return { refused: `The prompt is too long: ${count(size)} characters.` };
  return (await server.act({ key, inLessons, action, arguments: args }).catch(() => null)) ?? { refused: OFFLINE };
}

export async function watch(onState, onOffline) {
  let [version, settled] = [-1, false];
  for (;;) {
    const state = await server.watch({ key, inLessons, version, settled }).catch(() => null);
    if (state) {
      [version, settled] = [state.version, state.status.stage === "ready"];
      onState(state);
      if (state.busy && !state.waiting && !state.working) await pause(STREAM_MS);
    } else {
      version = -1;
      onOffline();
      await pause(1000);
    }
    // A browser has six connections to a host, and hidden tabs would use them up.
    if (document.hidden) await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
  }
}

// One call at a time. Calls made meanwhile become a single one afterwards, with the newest data.
export function coalesced(work) {
  let [running, again] = [false, false];
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
