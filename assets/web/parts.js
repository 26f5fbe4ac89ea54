// The expanded view: tools, system text, documents and turns, each of which can be edited, moved and marked.

import { $, make, once } from "./dom.js";
import { span } from "./format.js";

const BLANK_TOOL = '{"name": "new_tool", "description": "", "input_schema": {"type": "object"}}';

// Providers always render tools first, then system text, then messages.
const section = ({ kind }) => ({ tool: 0, system: 1 })[kind] ?? 2;

export function arranged(parts, names) {
  const seen = {};
  return parts
    .toSorted((a, b) => section(a) - section(b))
    .map((part) => ({ marker: null, ...part, label: `${names[part.kind]} ${(seen[part.kind] = (seen[part.kind] ?? 0) + 1)}` }));
}

export const newPart = (kind, text = kind === "tool" ? BLANK_TOOL : "") => ({ kind, text, marker: null });
export const boxOf = (label) => [...$("parts").querySelectorAll("textarea")].find((box) => box.ariaLabel === label);

// `change` takes a function from the current parts to the new ones, and the box that is being typed in, if any.
export function showParts(parts, lifetimes, change) {
  once("parts", [parts.map(({ label, marker }) => [label, marker]), lifetimes], () => {
    const [focused, scrolled] = [document.activeElement.ariaLabel, $("parts").scrollTop];
    $("parts").replaceChildren(...parts.map((_, index) => card(parts, index, lifetimes, change)));
    $("parts").scrollTop = scrolled;
    [...$("parts").querySelectorAll("[aria-label]")].find((control) => control.ariaLabel === focused)?.focus();
  });
  parts.forEach(({ text }, index) => {
    const box = $("parts").children[index].querySelector("textarea");
    if (box.value !== text) box.value = text;
  });
}

function card(parts, index, lifetimes, change) {
  const { label, marker } = parts[index];
  const set = (fields, box) => change((now) => now.with(index, { ...now[index], ...fields }), box);
  const move = (step, arrow, word) => {
    const to = index + step;
    const stuck = !parts[to] || section(parts[to]) !== section(parts[index]);
    const onclick = () => change((now) => now.with(index, now[to]).with(to, now[index]));
    return make("button", { "aria-label": `Move ${label} ${word}`, disabled: stuck, onclick }, arrow);
  };
  const markers = [[null, "no marker"], [0, "◆ marker"], ...lifetimes.map((seconds) => [seconds, `◆ ${span(seconds)}`])];
  const chosen = marker === null || lifetimes.includes(marker) ? marker : 0;
  const markerMenu = make(
    "select",
    { "aria-label": `Marker after ${label}`, onchange: ({ target }) => set({ marker: JSON.parse(target.value) }) },
    ...markers.map(([value, words]) => make("option", { value: String(value), selected: value === chosen }, words)),
  );
  const drop = make("button", { "aria-label": `Drop ${label}`, onclick: () => change((now) => now.toSpliced(index, 1)) }, "×");
  return make(
    "div",
    { class: marker === null ? "part" : "part marked" },
    make("div", { class: "row" }, make("b", {}, label), markerMenu, move(-1, "↑", "up"), move(1, "↓", "down"), drop),
    make("textarea", { "aria-label": label, spellcheck: "false", oninput: ({ target }) => set({ text: target.value.toWellFormed() }, target) }),
  );
}
