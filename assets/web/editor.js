// The draft: its three views, the buttons that edit it, and undo.

import { $, all, make, say } from "./dom.js";
import { plural } from "./format.js";
import { changingLines, kill, renew, repair } from "./killers.js";
import { arranged, boxOf, newPart, showParts } from "./parts.js";

export let draft;
let presets, onEdit;
let typingIn = null;
const undoStack = [];

export function startEditor(opened, edited) {
  [presets, onEdit] = [opened.presets, edited];
  show(opened.draft);
  for (const name of ["prefix", "suffix"]) $(name).oninput = () => type({ ...draft, [name]: $(name).value.toWellFormed() }, $(name));
  for (const button of all("[data-killer]")) {
    button.onclick = () => {
      const [next, start, end] = kill(asBoxes(draft), button.dataset.killer);
      edit(fromBoxes(next));
      pointAt(draft.view === "boxes" ? $("prefix") : boxOf(draft.parts[mainPart(draft)].label), start, end);
    };
  }
  for (const button of all("[data-view]")) button.onclick = () => switchView(button.dataset.view);
  for (const button of all("[data-add]")) button.onclick = () => addPart(button.dataset.add);
  $("automatic").onchange = () => edit({ ...draft, automatic: $("automatic").checked });
  $("repair").onclick = () => edit(fromBoxes(repair(asBoxes(draft))));
  $("undo").onclick = undo;
  for (const [title, scenario] of Object.entries(opened.scenarios)) {
    const onclick = () => edit({ ...draft, suffix: opened.sample.suffix, changing: {}, ...scenario });
    $("scenarios").append(make("button", { onclick }, title));
  }
  for (const [label, question] of Object.entries(opened.questions)) {
    $("questions").append(make("button", { class: "chip", title: question, onclick: () => ask(question) }, label));
  }
}

// In the expanded views, the cache killers treat the first long text as the prefix.
function mainPart({ parts }) {
  const longest = Math.max(...parts.map(({ kind, text }) => (kind === "tool" ? 0 : text.length)));
  return parts.findIndex(({ kind, text }) => kind !== "tool" && text.length >= longest / 2);
}

const asBoxes = (now) => (now.view === "boxes" ? now : { ...now, prefix: now.parts[mainPart(now)]?.text ?? "" });

function fromBoxes(next) {
  if (draft.view === "boxes") return next;
  const index = mainPart(draft);
  const parts = index < 0 ? [...draft.parts, newPart("system", next.prefix)] : draft.parts.with(index, { ...draft.parts[index], text: next.prefix });
  return { ...next, prefix: draft.prefix, parts };
}

function switchView(view) {
  const parts = draft.parts.length || view === "boxes" ? draft.parts : [{ ...newPart("system", draft.prefix), marker: 0 }];
  edit({ ...draft, view, parts, automatic: view === "conversation" || draft.automatic }, false);
}

function addPart(kind) {
  edit({ ...draft, parts: [...draft.parts, newPart(kind)] });
  boxOf(draft.parts.findLast((part) => part.kind === kind).label).focus();
}

// Keeps any changing line that was moved into the suffix.
function ask(question) {
  const moved = Object.values(draft.changing).filter((line) => draft.suffix.includes(line));
  edit({ ...draft, suffix: [...moved, question].join("\n") }, false);
}

// A stretch of typing in one box is one step to undo.
function type(next, box) {
  edit(next, !box || typingIn !== box);
  typingIn = box;
}

export function edit(next, undoable = true) {
  if (undoable) undoStack.push([draft, next]);
  typingIn = null;
  show(next);
  onEdit();
}

// Restores only what that step changed, so a question chosen since then stays.
function undo() {
  const [before, after] = undoStack.pop();
  const changed = Object.keys(before).filter((name) => before[name] !== after[name]);
  const restored = changed.includes("prefix") || changed.includes("parts") ? [...changed, "changing"] : changed;
  edit({ ...draft, ...Object.fromEntries(restored.map((name) => [name, before[name]])) }, false);
}

export function afterSending() {
  typingIn = null;
  show(fromBoxes(renew(asBoxes(draft))));
}

export function appendTurn(question, answer) {
  const parts = [...draft.parts, newPart("user", question), newPart("assistant", answer)];
  const next = { ...draft, parts, suffix: draft.suffix === question ? "" : draft.suffix };
  undoStack.push([draft, next]);
  show(next);
  $("parts").scrollTop = $("parts").scrollHeight;
}

function show(next) {
  draft = { ...next, parts: next.parts === draft?.parts ? next.parts : arranged(next.parts) };
  const expanded = draft.view !== "boxes";
  $("editor").classList.toggle("expanded", expanded);
  for (const button of all("[data-view]")) button.ariaPressed = button.dataset.view === draft.view;
  for (const box of ["prefix", "suffix"]) if ($(box).value !== draft[box]) $(box).value = draft[box];
  if (expanded) showParts(draft.parts, presets[draft.rules].lifetimes, (change, box) => type({ ...draft, parts: change(draft.parts) }, box));
  $("suffix").placeholder = draft.view === "conversation" ? "Your next turn" : "";
  $("automatic").checked = draft.automatic;
  $("undo").disabled = !undoStack.length;
  $("repair").hidden = !changingLines(asBoxes(draft)).length;
}

export function showCounts(preview) {
  const [prefix, total] = preview ? [preview.partEnds.at(-2) ?? 0, preview.total] : [];
  const role = draft.view === "conversation" ? "grows with every turn" : "the same on every call";
  say("prefix-note", `${role}${preview ? ` · ${plural(prefix, "token")}` : ""}`);
  say("suffix-note", `changes on every call${preview ? ` · ${plural(total - prefix, "token")}` : ""}`);
}

// A request from the API has no box here.
export const boxAt = (path) => (draft.view === "boxes" ? path === "prefix" && $("prefix") : boxOf(path));

// The server counts code points, and the browser counts UTF-16 units.
export function pointAtChange({ path, offset }) {
  const characters = [...boxAt(path).value];
  const start = characters.slice(0, offset).join("").length;
  pointAt(boxAt(path), start, start + (characters[offset]?.length ?? 0));
}

function pointAt(box, start, end) {
  const text = box.value;
  // With the text cut off there, the scroll height is the height of that place.
  box.value = text.slice(0, end);
  const depth = box.scrollHeight;
  const overflows = depth > box.clientHeight;
  box.value = text;
  box.setSelectionRange(start, end);
  if (matchMedia("(pointer: fine)").matches) box.focus(); // on a phone, focus would raise the keyboard
  box.scrollIntoView({ block: "nearest" });
  box.scrollTop = overflows ? depth - box.clientHeight / 2 : 0;
}
