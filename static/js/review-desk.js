// Deals one item after another. The next is fetched ahead, and saves go through the outbox, so nothing waits.
import { press } from "./review-keys.js";
import { entries, forgetRefusal, post, send, unsent } from "./review-outbox.js";
import { activate, dropDraft, fieldsOf, firstMissing, keepDraft, refresh, restoreDraft } from "./review-sheet.js";

const desk = document.getElementById("desk");
const status = document.getElementById("save-status");
const undoButton = document.getElementById("undo");
const waiting = document.getElementById("waiting").content.firstElementChild;
// Enough to keep going through a short drop in the connection, and few enough to follow the latest fit.
const AHEAD = 1;
const ahead = [];
const done = [];
let fetching = false;

const current = () => desk.querySelector(".sheet");
const isSheet = (node) => node.matches(".sheet");
const newToken = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(16).padStart(8, "0")).join("");

function show(node) {
  desk.replaceChildren(node);
  if (isSheet(node)) {
    restoreDraft(node);
    refresh(node);
    activate(node, firstMissing(node)?.dataset.place ?? 0);
    node.querySelector(".questions").scrollTop = 0;
    scrollTo(0, 0);
    node.querySelector(".step:has(:checked)")?.scrollIntoView({ block: "nearest" });
  } else {
    if (done.some(({ entry }) => entry.fields.action === "skip")) node.querySelector("[data-skipped]")?.removeAttribute("hidden");
    node.focus();
  }
  if (undoButton) undoButton.disabled = !done.length;
  fetchAhead();
}

async function fetchAhead() {
  const atEnd = [desk.firstElementChild, ...ahead].some((node) => node !== waiting && !isSheet(node));
  if (fetching || atEnd || ahead.length >= AHEAD || desk.dataset.back) return;
  fetching = true;
  const here = [current(), ...ahead].filter(Boolean).map((sheet) => sheet.dataset.item);
  const passed = [...here, ...entries().map(({ item }) => item)].map((item) => ["passed", item]);
  try {
    const response = await post(desk.dataset.next, [["pile", desk.dataset.pile], ...passed]);
    if (!response.ok) throw new Error(response.statusText);
    const holder = document.createElement("template");
    holder.innerHTML = await response.text();
    ahead.push(document.adoptNode(holder.content.firstElementChild));
  } catch {
    await new Promise((resolve) => setTimeout(resolve, 1500));
  }
  fetching = false;
  if (waiting.isConnected && ahead.length) show(ahead.shift());
  else fetchAhead();
}

function finish(action) {
  const sheet = current();
  const { item, label, url } = sheet.dataset;
  const entry = { item, label, url, fields: { ...fieldsOf(sheet), action, token: newToken() } };
  send(entry);
  if (action === "save") dropDraft(sheet);
  if (desk.dataset.back) return;
  done.push({ sheet, entry });
  show(ahead.shift() ?? waiting);
}

function skip() {
  if (!desk.dataset.back) finish("skip");
}

function undo() {
  if (!done.length) return;
  const { sheet, entry } = done.pop();
  const { ticket, token } = entry.fields;
  forgetRefusal(token);
  send({ ...entry, fields: { ticket, token, action: "undo" } });
  if (!waiting.isConnected) ahead.unshift(desk.firstElementChild);
  show(sheet);
  keepDraft(sheet);
}

function report(text, tone = "") {
  Object.assign(status, { textContent: text, className: `badge ${tone}`, hidden: false });
}

desk.addEventListener("submit", (event) => {
  if (!isSheet(event.target)) return;
  event.preventDefault();
  const missing = firstMissing(event.target);
  if (!missing) return finish("save");
  activate(event.target, missing.dataset.place);
  event.target.querySelector("[data-hint]").textContent = "A score is missing.";
});

desk.addEventListener("input", () => {
  refresh(current());
  keepDraft(current());
});

desk.addEventListener("focusin", ({ target }) => {
  const place = target.closest("[data-place]")?.dataset.place;
  if (place) activate(current(), place, { focus: false });
});

desk.addEventListener("click", ({ target }) => {
  if (target.closest("[data-skip]")) skip();
  if (target.closest("[data-show-quote]")) {
    activate(current(), target.closest("[data-place]").dataset.place);
    desk.querySelector("mark.active")?.scrollIntoView({ block: "center" });
  }
});

undoButton?.addEventListener("click", undo);

document.addEventListener("keydown", (event) => {
  if (!event.isComposing && press(event, current(), { skip, undo })) event.preventDefault();
});

document.addEventListener("outbox", ({ detail }) => {
  if (detail.unsent) report(detail.failing ? "Not saved yet" : "Saving…", detail.failing ? "warn" : "");
});

document.addEventListener("refused", () => report("Not saved", "bad"));

document.addEventListener("saved", ({ detail: { item, fields } }) => {
  if (unsent().length) return;
  report({ save: "Saved", skip: "Skipped", undo: "Undone" }[fields.action], fields.action === "save" ? "good" : "");
  if (desk.dataset.back && item === current().dataset.item) location.assign(desk.dataset.back);
});

// After a reload, the server may offer an item whose save is still in the outbox.
const lastWord = entries().findLast(({ item }) => item === current()?.dataset.item);
const onItsWay = lastWord && lastWord.fields.action !== "undo" && !desk.dataset.back;
show(onItsWay ? waiting : desk.firstElementChild);
