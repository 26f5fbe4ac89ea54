// Ties the playground together: what is known, what is shown, and what each control does.

import { startAnalyses } from "./analyses.js";
import { act, coalesced, connect, inLessons, watch } from "./client.js";
import { copyCode, openCode, openComparison } from "./dialogs.js";
import { $, all, closeMenusLikeMenus, make, once, say } from "./dom.js";
import { adopt, afterSending, appendTurn, boxAt, draft, pointAtChange, showCounts, startEditor } from "./editor.js";
import { count, percent, times } from "./format.js";
import { showBlock, showGrid, showVerdict, startGrid } from "./grid.js";
import { openCharts, showHistory } from "./history.js";
import { showLesson, startLessons } from "./lesson.js";
import { showMeters } from "./meters.js";
import { showSettings, startSettings } from "./settings.js";
import { showStore, startStore } from "./store.js";

let state = null; // the lab, as the server last reported it
let preview = null; // what the draft would do
let view = "sent"; // on the stage: "sent", "preview", or an older request's record
let picked = null; // {of: record number or preview, block}
let problem = { draft: "", action: "" };
let sending = null; // the number of calls before Send was pressed, until the server reports one more
let turn = null; // in a conversation: the question whose answer is on its way

export async function start(server) {
  connect(server);
  const opened = await act("open_lab");
  startEditor(opened, onEdit);
  startSettings(opened, refused);
  startGrid(pickBlock);
  startStore(updatePreview);
  closeMenusLikeMenus();
  $("lab").classList.toggle("walkthrough", inLessons);
  const tab = ["explain", "plan"].find((name) => !inLessons && name === new URLSearchParams(location.search).get("tab"));
  $("lab").classList.toggle("analysing", Boolean(tab));
  $(`to-${tab ?? (inLessons ? "walkthrough" : "playground")}`).ariaCurrent = "page";
  if (tab) startAnalyses(tab, opened);
  if (inLessons) await startLessons(refused);

  $("send").onclick = () => send(false);
  $("prewarm").onclick = () => send(true);
  $("stop").onclick = () => act("stop");
  $("clear").onclick = () => changeStore("clear");
  $("view-sent").onclick = () => switchTo("sent");
  $("view-preview").onclick = () => switchTo("preview");
  $("show-change").onclick = () => pointAtChange(shown().change);
  $("open-charts").onclick = openCharts;
  $("open-compare").onclick = openComparison;
  $("open-code").onclick = openCode;
  $("copy").onclick = copyCode;
  for (const button of all("[data-skip]")) button.onclick = () => changeStore("skip", { seconds: Number(button.dataset.skip) });
  document.addEventListener("keydown", (event) => {
    if (tab || event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    send(false);
  });
  watch(onState, () => {
    sending = null;
    say("status-text", "No connection to the server");
  });
}

function onState(next) {
  if (inLessons && !next.lesson && state?.lesson) return location.reload(); // the lab was dropped while the tab sat idle
  const before = state;
  state = next;
  if (state.calls !== sending) sending = null;
  showStore(state.store);
  if (state.lesson?.revision !== before?.lesson?.revision) {
    adopt(state.lesson.draft);
    [preview, view] = [null, "sent"];
    updatePreview();
  }
  if (turn && sending === null && !state.busy) {
    if (state.last && state.last.number > turn.after) appendTurn(turn.question, state.last.answer);
    turn = null;
    updatePreview();
  }
  const newest = (lab) => lab?.working?.number ?? lab?.last?.number;
  if (newest(state) !== newest(before) && view !== "preview") view = "sent";
  // The preview depends on the store, so it is redone when that changes, and not for each token.
  const { entries, ...sizes } = state.store;
  once("store", [state.last?.number, entries.length, sizes, state.status.stage, state.status.canPreview], updatePreview);
  draw();
}

function onEdit() {
  view = "preview";
  problem.action = "";
  if (state) showSettings(state.store);
  updatePreview();
}

const updatePreview = coalesced(async () => {
  const reply = await act("preview", { draft, revision: state?.lesson?.revision });
  preview = reply.refused ? null : reply;
  problem.draft = (state?.status.canPreview && reply.refused) || "";
  draw();
});

const prefilling = () => sending !== null || state.waiting || Boolean(state.working);

// In a lesson, a request is sent only when the card asks for one.
const maySend = () => !prefilling() && !turn && (!state.lesson || (state.lesson.phase === "try" && !state.lesson.experiment && !state.busy));

// A preview would give a lesson's answer away, or distract from its experiment.
const forecast = () => (state.lesson && (state.lesson.phase !== "try" || state.lesson.experiment || state.lesson.semantic) ? null : preview);

async function send(prewarm) {
  if (!state || !maySend()) return;
  if (draft.view === "conversation" && !prewarm) turn = { question: draft.suffix, after: state.last?.number ?? 0 };
  [sending, view] = [state.calls, "sent"];
  $("send").ariaDisabled = true;
  if (state.lesson?.semantic) $("lesson-wait").hidden = false;
  const sent = draft;
  const reply = await act("send", { draft, prewarm });
  if (reply.refused) {
    sending = turn = null;
    return refused(reply.refused);
  }
  problem.action = "";
  afterSending(sent, reply.draft);
  if (matchMedia("(max-width: 700px)").matches) $("send").scrollIntoView({ behavior: "smooth" });
}

async function changeStore(action, args) {
  view = "preview";
  refused((await act(action, args)).refused);
  updatePreview();
}

function refused(reason) {
  problem.action = reason ?? "";
  draw();
}

function switchTo(next) {
  view = next;
  draw();
}

async function showOlder(number) {
  const record = await act("request", { number });
  if (!record.refused) switchTo(record);
}

function shown() {
  if (view === "preview") return forecast() ?? (state.lesson ? state.last : null);
  if (view !== "sent") return view;
  return state.working ?? (state.waiting ? forecast() : (state.last ?? forecast()));
}

const identity = (record) => (record.stage === "preview" ? record : `${record.number} ${record.headline}`);

async function pickBlock(index) {
  const record = shown();
  const request = (picked = { of: identity(record), block: picked?.block });
  const block = await act("block", record.stage === "preview" ? { index, draft } : { index, number: record.number });
  if (picked !== request || block.refused) return;
  picked.block = block;
  showBlock(block);
}

function draw() {
  if (!state) return;
  $("lab").hidden = false;
  drawStatus(state.status);
  drawEditor();
  drawStage(shown());
  $("store").hidden = state.status.remote;
  showSettings(state.store);
  showMeters(state.last, state.history[1], forecast());
  if (state.lesson) showLesson(state.lesson, state.busy || sending !== null);
  showHistory(state.history, showOlder);
  say("announcer", state.last ? `Request ${state.last.number}. ${state.last.headline}` : "");
}

function drawStatus({ stage, share, model, device }) {
  const words = { downloading: `downloading, ${percent(share)}`, loading: "loading", ready: `${device} · ready`, failed: "failed" };
  say("status-text", `${model} · ${words[stage]}`);
  $("loading").hidden = stage === "ready" || stage === "failed";
  if (stage === "downloading") $("loading").value = share;
  else $("loading").removeAttribute("value");
}

function drawEditor() {
  showCounts(preview);
  const reason = state.status.message || problem.action || problem.draft || state.error;
  say("problem", reason);
  $("problem").hidden = !reason;
  $("forecast").hidden = Boolean(reason);
  const next = forecast();
  const absent = state.lesson ? "Hidden for now" : "Loading the tokenizer";
  const words = next ? `Next call reads ${count(next.read)}, writes ${count(next.written)}, costs ${times(next.multiplier)}` : absent;
  once("forecast", words, () => $("forecast").replaceChildren(make("span", { class: "tag" }, "Preview"), words));
  $("send").ariaDisabled = !maySend();
  $("stop").hidden = !state.busy;
  const last = state.working ?? (prefilling() ? null : state.last);
  const note = { stopped: "stopped", length: last?.outputTokens ? "cut off at the token limit" : "none: this was a pre-warm" };
  say("answer-note", (state.lesson?.semantic?.reused && "from the semantic cache") || (note[last?.stage] ?? "always generated afresh"));
  say("answer", state.lesson?.semantic?.reused ? state.lesson.semantic.answer : (last?.answer ?? ""));
}

function drawStage(record) {
  const isPreview = !record || record.stage === "preview";
  if ((state.waiting || state.working?.remote) && view === "sent") {
    showVerdict("Sent", "waiting", state.status.stage === "ready" ? `Waiting for the model${state.place > 1 ? `: you are number ${state.place} in the queue` : ""}.` : "Waiting for the model to load.", "Waiting does not count as prefill time.");
  } else if (!record) {
    showVerdict("Preview", "preview", state.lesson ? "No preview for now." : "Nothing to show yet.", state.status.message || problem.draft);
  } else {
    const { done, upto, depth } = record.progress;
    const progress = record.stage === "prefill" && upto > done && `Computing: ${count(upto - done)} tokens go through the model together, and have passed ${percent(depth)} of its layers.`;
    const kind = isPreview ? "preview" : record.cause === "hit" ? "hit" : "miss";
    const explanation = isPreview && !state.last && record.cause === "cold" ? `Press Send. ${record.explanation}` : record.explanation;
    showVerdict(isPreview ? "Preview" : `#${record.number}`, kind, record.headline, progress || explanation);
  }
  $("show-change").hidden = !record?.change || !boxAt(record.change.path);
  $("view-sent").disabled = !state.last && !state.working;
  say("view-sent", typeof view === "object" ? `Request ${view.number}` : "Last request");
  $("view-sent").ariaPressed = !isPreview;
  $("view-preview").ariaPressed = isPreview;
  showGrid(record);
  if (!record) return showBlock(null);
  if (picked?.of === identity(record)) return;
  // A new record opens at its first change.
  if (!isPreview) return pickBlock(Math.floor((record.change?.token ?? 0) / record.blockSize));
  picked = { of: record, block: record.block };
  showBlock(record.block);
}
