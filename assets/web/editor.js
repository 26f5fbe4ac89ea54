// The draft: the two text boxes, the buttons that edit them, and undo.

import { $, all, make, say } from "./dom.js";
import { plural } from "./format.js";
import { changingLines, kill, renew, repair } from "./killers.js";

export let draft;
let onEdit;
let typingIn = null;
const undoStack = [];

export function startEditor(opened, edited) {
  onEdit = edited;
  show(opened.draft);
  for (const box of ["prefix", "suffix"]) {
    $(box).oninput = () => {
      // A stretch of typing is one step to undo.
      edit({ ...draft, [box]: $(box).value.toWellFormed() }, typingIn !== box);
      typingIn = box;
    };
  }
  for (const button of all("[data-killer]")) {
    button.onclick = () => {
      const [next, start, end] = kill(draft, button.dataset.killer);
      edit(next);
      pointAt($("prefix"), start, end);
    };
  }
  $("repair").onclick = () => edit(repair(draft));
  $("restore").onclick = () => edit({ ...draft, prefix: opened.sample.prefix, suffix: opened.sample.suffix, changing: {} });
  $("undo").onclick = undo;
  for (const [label, question] of Object.entries(opened.questions)) {
    $("questions").append(make("button", { class: "chip", title: question, onclick: () => ask(question) }, label));
  }
}

// Keeps any changing line that was moved into the suffix.
function ask(question) {
  const moved = Object.values(draft.changing).filter((line) => draft.suffix.includes(line));
  edit({ ...draft, suffix: [...moved, question].join("\n") }, false);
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
  const restored = changed.includes("prefix") ? [...changed, "changing"] : changed;
  edit({ ...draft, ...Object.fromEntries(restored.map((name) => [name, before[name]])) }, false);
}

export function afterSending() {
  typingIn = null;
  show(renew(draft));
}

function show(next) {
  draft = next;
  for (const box of ["prefix", "suffix"]) if ($(box).value !== draft[box]) $(box).value = draft[box];
  $("undo").disabled = !undoStack.length;
  $("repair").hidden = !changingLines(draft).length;
}

export function showCounts(preview) {
  const [prefix, total] = preview ? [preview.partEnds[0], preview.total] : [];
  say("prefix-note", `the same on every call${preview ? ` · ${plural(prefix, "token")}` : ""}`);
  say("suffix-note", `changes on every call${preview ? ` · ${plural(total - prefix, "token")}` : ""}`);
}

// The server counts code points, and the browser counts UTF-16 units.
export function pointAtChange({ path, offset }) {
  const box = $(path);
  const characters = [...box.value];
  const start = characters.slice(0, offset).join("").length;
  pointAt(box, start, start + (characters[offset]?.length ?? 0));
}

function pointAt(box, start, end) {
  const text = box.value;
  // With the text cut off there, the scroll height is the height of that place.
  box.value = text.slice(0, end);
  const depth = box.scrollHeight > box.clientHeight ? box.scrollHeight - box.clientHeight / 2 : 0;
  box.value = text;
  box.setSelectionRange(start, end);
  if (matchMedia("(pointer: fine)").matches) box.focus(); // on a phone, focus would raise the keyboard
  box.scrollTop = depth;
}
