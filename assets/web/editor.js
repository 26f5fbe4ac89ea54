// The draft: its three views, the buttons that edit it, and undo.

import { act } from "./client.js";
import { $, all, make, say } from "./dom.js";
import { plural } from "./format.js";
import { KILLERS } from "./killers.js";
import { arranged, boxOf, newPart, showParts } from "./parts.js";

export let draft;
let presets, partNames, onEdit;
let typingIn = null;
const undoStack = [];

export function startEditor(opened, edited) {
  [presets, partNames, onEdit] = [opened.presets, opened.partNames, edited];
  show(opened.draft);
  for (const name of ["prefix", "suffix"]) $(name).oninput = () => type({ ...draft, [name]: $(name).value.toWellFormed() }, $(name));
  for (const button of all("[data-killer]")) button.onclick = () => kill(KILLERS[button.dataset.killer]);
  for (const button of all("[data-line]")) button.onclick = () => editOnServer("add_line", { kind: button.dataset.line });
  for (const button of all("[data-view]")) button.onclick = () => switchView(button.dataset.view);
  for (const button of all("[data-add]")) button.onclick = () => addPart(button.dataset.add);
  $("automatic").onchange = () => edit({ ...draft, automatic: $("automatic").checked });
  $("repair").onclick = () => editOnServer("repair");
  $("undo").onclick = undo;
  for (const [title, scenario] of Object.entries(opened.scenarios)) {
    const onclick = () => edit({ ...draft, suffix: opened.sample.suffix, changing: {}, ...scenario });
    $("scenarios").append(make("button", { onclick }, title));
  }
  for (const [label, question] of Object.entries(opened.questions)) {
    $("questions").append(make("button", { class: "chip", title: question, onclick: () => ask(question) }, label));
  }
}

// In the expanded views, the killers edit the longest text.
function kill(killer) {
  const longest = draft.view !== "boxes" && draft.parts.filter(({ kind }) => kind !== "tool").sort((a, b) => b.text.length - a.text.length)[0];
  if (longest === undefined) return;
  const [text, at] = killer(longest ? longest.text : draft.prefix);
  edit(longest ? { ...draft, parts: draft.parts.with(draft.parts.indexOf(longest), { ...longest, text }) } : { ...draft, prefix: text });
  pointAt(longest ? boxOf(longest.label) : $("prefix"), at, at + 1);
}

async function editOnServer(action, args) {
  const reply = await act(action, { draft, ...args });
  if (reply.refused) return;
  edit(reply.draft);
  for (const box of all("#editor textarea, #parts")) box.scrollTop = 0;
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
  const before = draft;
  typingIn = null;
  show(next);
  if (undoable) undoStack.push([before, draft]);
  $("undo").disabled = !undoStack.length;
  onEdit();
}

// Restores only what that step changed, so a question chosen since then stays.
function undo() {
  const [before, after] = undoStack.pop();
  const changed = Object.keys(before).filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
  const restored = changed.includes("prefix") || changed.includes("parts") ? [...changed, "changing"] : changed;
  edit({ ...draft, ...Object.fromEntries(restored.map((name) => [name, before[name]])) }, false);
}

// The changing lines get their next values.
export function afterSending(sent, renewed) {
  typingIn = null;
  if (draft === sent) show(renewed);
}

// A lesson sets the draft, and there is nothing to undo.
export function adopt(next) {
  undoStack.length = 0;
  show(next);
}

export function appendTurn(question, answer) {
  const parts = [...draft.parts, newPart("user", question), newPart("assistant", answer)];
  const next = { ...draft, parts, suffix: draft.suffix === question ? "" : draft.suffix };
  undoStack.push([draft, next]);
  show(next);
  $("parts").scrollTop = $("parts").scrollHeight;
}

function show(next) {
  draft = { ...next, parts: arranged(next.parts, partNames) };
  const expanded = draft.view !== "boxes";
  $("editor").classList.toggle("expanded", expanded);
  for (const button of all("[data-view]")) button.ariaPressed = button.dataset.view === draft.view;
  for (const box of ["prefix", "suffix"]) if ($(box).value !== draft[box]) $(box).value = draft[box];
  if (expanded) showParts(draft.parts, presets[draft.rules].lifetimes, (change, box) => type({ ...draft, parts: change(draft.parts) }, box));
  $("suffix").placeholder = draft.view === "conversation" ? "Your next turn" : "";
  $("automatic").checked = draft.automatic;
  $("undo").disabled = !undoStack.length;
  const texts = expanded ? draft.parts.map(({ text }) => text) : [draft.prefix];
  $("repair").hidden = !Object.values(draft.changing).some((line) => texts.some((text) => text.includes(line)));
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
