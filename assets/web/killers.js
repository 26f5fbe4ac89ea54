// One-click ways to break the cache. Each takes a draft, and returns the new one with the place to show.

import { randomHex } from "./client.js";

const NAMES = ["Amira", "Bram", "Chen", "Dara", "Emeka", "Freya", "Goran", "Hana", "Ines", "Joost", "Kaito", "Lena"];
const FIELDS = Object.entries({ country: "NL", currency: "EUR", language: "en", units: "metric", channel: "web" });

// Lines that are different on every call, as they would be in a real program.
const CHANGING = {
  clock: () => `Current time: ${new Date().toISOString().slice(0, 23).replace("T", " ")}`,
  id: () => `Request id: req_${randomHex(6)}0`,
  name: (old) => `The customer's name is ${NAMES[(NAMES.findIndex((name) => old.includes(name)) + 1) % NAMES.length]}.`,
  json: () => {
    const shuffled = FIELDS.map((field) => [Math.random(), field]).sort(([a], [b]) => a - b);
    return `Shop: ${JSON.stringify(Object.fromEntries(shuffled.map(([, field]) => field)))}`;
  },
};

function freshLine(kind, old = "") {
  for (;;) {
    const line = CHANGING[kind](old);
    if (line !== old) return line;
  }
}

function changeCharacter(draft, share) {
  const text = draft.prefix;
  const target = share * text.length;
  const nearest = (pattern) =>
    [...text.matchAll(pattern)].sort((a, b) => Math.abs(a.index - target) - Math.abs(b.index - target))[0];
  // In the middle, a changed number is easier to spot than a changed letter.
  const digit = share === 0.5 && nearest(/\b\d/g);
  const found = digit && Math.abs(digit.index - target) < text.length / 8 ? digit : nearest(/[\p{L}\p{N}]/gu);
  const [old, at] = found ? [found[0], found.index] : ["", 0];
  const alphabet = ["1234567890", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"].find((set) => set.includes(old)) ?? "abcdefghijklmnopqrstuvwxyz";
  const next = alphabet[(alphabet.indexOf(old) + 1) % alphabet.length];
  return [{ ...draft, prefix: text.slice(0, at) + next + text.slice(at + old.length) }, at, at + 1];
}

export function kill(draft, kind) {
  const share = { start: 0, middle: 0.5, end: 1 }[kind];
  if (share !== undefined) return changeCharacter(draft, share);
  if (kind === "space") return [{ ...draft, prefix: `${draft.prefix} ` }, draft.prefix.length, draft.prefix.length + 1];
  const old = draft.changing[kind];
  const line = freshLine(kind, old);
  const without = (text) => (old ? text.replace(`${old}\n`, "") : text);
  const changing = { ...draft.changing, [kind]: line };
  return [{ ...draft, prefix: `${line}\n${without(draft.prefix)}`, suffix: without(draft.suffix), changing }, 0, line.length];
}

export function renew(draft) {
  const next = { ...draft, changing: {} };
  for (const [kind, old] of Object.entries(draft.changing)) {
    const line = (next.changing[kind] = freshLine(kind, old));
    next.prefix = next.prefix.replace(old, line);
    next.suffix = next.suffix.replace(old, line);
  }
  return next;
}

export const changingLines = (draft) => Object.values(draft.changing).filter((line) => draft.prefix.includes(`${line}\n`));

export function repair(draft) {
  const lines = changingLines(draft).map((line) => `${line}\n`);
  const prefix = lines.reduce((text, line) => text.replace(line, ""), draft.prefix);
  return { ...draft, prefix, suffix: lines.join("") + draft.suffix };
}
