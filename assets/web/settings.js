// The Rules menu.

import { act } from "./client.js";
import { $, make, once, say } from "./dom.js";
import { draft, edit } from "./editor.js";
import { count, span } from "./format.js";

let presets;

export function startSettings(opened, onRefusal) {
  presets = opened.presets;
  $("rules").append(...Object.entries(presets).map(([name, { title }]) => make("option", { value: name }, title)));
  $("rules").onchange = () => edit({ ...draft, rules: $("rules").value, lifetime: null }, false);
  $("lifetime").onchange = () => edit({ ...draft, lifetime: Number($("lifetime").value) }, false);
  $("salt").oninput = () => edit({ ...draft, salt: $("salt").value.toWellFormed() }, false);
  $("block-size").onchange = $("capacity").onchange = async () => {
    const capacity = $("capacity").value ? Number($("capacity").value) : null;
    onRefusal((await act("resize", { block_size: Number($("block-size").value), capacity })).refused);
  };
}

export function showSettings(store) {
  const { title, lifetimes } = presets[draft.rules];
  const lifetime = draft.lifetime ?? lifetimes[0];
  say("rules-summary", `Rules: ${title}${lifetime ? `, ${span(lifetime)}` : ""}${draft.salt ? ", salted" : ""}`);
  once("rules", [draft.rules, lifetime], () => {
    const options = lifetimes.map((seconds) => make("option", { value: seconds, selected: seconds === lifetime }, span(seconds)));
    $("lifetime").replaceChildren(...(lifetime ? options : [make("option", {}, "until evicted")]));
    $("lifetime").disabled = !lifetime;
    $("rules").value = draft.rules;
  });
  if ($("salt").value !== draft.salt) $("salt").value = draft.salt;
  once("sizes", [store.blockSize, store.capacity, store.slots], () => {
    $("block-size").value = store.blockSize;
    $("capacity").value = store.capacity ?? "";
    $("capacity").placeholder = store.slots ? `all ${count(store.slots)}` : "all";
  });
}
