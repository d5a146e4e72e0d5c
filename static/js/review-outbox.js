// Keeps each save in the browser until the server has confirmed it, and sends them in order.
// One storage key for each entry, so that two tabs never write over each other.
const tray = document.getElementById("outbox");
const prefix = `${tray.dataset.name} `;
const RETRY_MS = [500, 1000, 2000, 4000];
const UNREACHED = "Grader is not answering";
let sending = false;
let failures = 0;
let retry;
let trouble = "";
let lastOrder = 0;

export function post(url, body) {
  // With this header a signed-out request gets a 401, not the sign-in page.
  const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true" };
  return fetch(url, { method: "POST", headers, body: new URLSearchParams(body), signal: AbortSignal.timeout(20000) });
}

export function entries() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix)).sort();
  return keys.map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key }));
}

export const unsent = () => entries().filter((entry) => !entry.refusal);

// `entry` has the item's id, label and address, and the fields to send.
export function send(entry) {
  lastOrder = Math.max(Date.now(), lastOrder + 1);
  localStorage.setItem(`${prefix}${lastOrder}`, JSON.stringify(entry));
  flush();
}

export function forgetRefusal(token) {
  for (const entry of entries()) if (entry.refusal && entry.fields.token === token) localStorage.removeItem(entry.key);
}

async function flush() {
  announce();
  if (sending) return;
  sending = true;
  clearTimeout(retry);
  trouble = "";
  for (let entry; !trouble && (entry = unsent()[0]); ) trouble = await deliver(entry);
  sending = false;
  failures = trouble ? failures + 1 : 0;
  if (trouble) retry = setTimeout(flush, RETRY_MS[Math.min(failures, RETRY_MS.length) - 1]);
  announce();
}

// Returns what stands in the way, or "" once the server has answered for this entry.
async function deliver({ key, ...entry }) {
  try {
    const response = await post(tray.dataset.url, entry.fields);
    if (response.status === 401) return "You are signed out. Reload and sign in";
    if (response.status === 403) return "Grader refused this page. Reload it";
    if (response.status === 507) return "The server's disk is full";
    if (![200, 404, 409].includes(response.status)) return UNREACHED;
    const answer = response.status === 404 ? { refusal: "What it belongs to is gone." } : await response.json();
    if (answer.saved) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify({ ...entry, ...answer }));
    document.dispatchEvent(new CustomEvent(answer.saved ? "saved" : "refused", { detail: entry }));
    return "";
  } catch {
    return UNREACHED;
  }
}

function announce() {
  const count = unsent().length;
  const notices = entries().filter((entry) => entry.refusal).map(refusalNotice);
  if (count && failures) {
    const kept = `${count === 1 ? "1 change is" : `${count} changes are`} kept in this browser and will be sent again.`;
    notices.push(Object.assign(document.createElement("p"), { className: "notice warn", textContent: `${trouble || UNREACHED}. ${kept}` }));
  }
  // Redrawing the same notices would take the focus from their buttons, and read them out again.
  if (notices.map((notice) => notice.outerHTML).join("") !== tray.innerHTML) tray.replaceChildren(...notices);
  document.dispatchEvent(new CustomEvent("outbox", { detail: { unsent: count, failing: failures > 0 } }));
}

function refusalNotice(entry) {
  const notice = document.getElementById("refusal").content.firstElementChild.cloneNode(true);
  const words = [entry.fields.comment, entry.fields.feedback].filter(Boolean).join(" / ");
  notice.dataset.key = entry.key;
  notice.querySelector("strong").textContent = `${entry.label} was not saved.`;
  notice.querySelector("[data-why]").textContent = entry.refusal;
  if (words && !entry.overrule) notice.querySelector("[data-words]").textContent = `Your words: ${words}`;
  notice.querySelector("a").href = entry.url;
  notice.querySelectorAll("a, button").forEach((control) => {
    if (Boolean(control.dataset.settle) !== Boolean(entry.overrule)) control.remove();
  });
  return notice;
}

tray.addEventListener("click", ({ target }) => {
  const { key, refusal, overrule, defer, ...entry } = entries().find(({ key }) => key === target.closest("[data-key]")?.dataset.key) ?? {};
  if (!key || !target.matches("button")) return;
  const ticket = { overrule, defer }[target.dataset.settle];
  if (ticket) localStorage.setItem(key, JSON.stringify({ ...entry, fields: { ...entry.fields, ticket } }));
  else localStorage.removeItem(key);
  flush();
});

addEventListener("online", flush);
addEventListener("storage", announce);
flush();
