// Marking by keyboard.
import { activate, activePlace, inputsOf, questionsOf } from "./review-sheet.js";

// Digits typed this closely together may be one number, such as 10 or step 12.
const JOIN_MS = 700;
let typed = null;

const spellings = ({ dataset: { key } }) => (key ? [key, `${key}.0`] : []);

function choose(input) {
  input.checked = true;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  input.parentElement.scrollIntoView({ block: "nearest" });
}

// Returns whether the key meant a score. "3", "." and "5" make one score, though "3" has already moved on.
function type(sheet, key, time) {
  const continues = typed?.sheet === sheet && (key === "." || typed.text.endsWith(".") || time - typed.time < JOIN_MS);
  const attempts = continues ? [[typed.place, typed.text + key]] : [];
  // The 5 of a 3.5 that the scale lacks is not the next criterion's score.
  if (!(continues && typed.text.endsWith(".") && /\d/.test(key))) attempts.push([activePlace(sheet), key]);
  for (const [place, text] of attempts) {
    const inputs = inputsOf(sheet, place).filter((input) => spellings(input).some((spelt) => spelt.startsWith(text)));
    if (!inputs.length) continue;
    typed = { sheet, place, text, time };
    const exact = inputs.find((input) => spellings(input).includes(text));
    if (exact) {
      choose(exact);
      activate(sheet, Math.min(place + 1, questionsOf(sheet).length - 1));
    }
    return true;
  }
  typed = null;
  return false;
}

function nudge(sheet, by) {
  const inputs = inputsOf(sheet, activePlace(sheet)).filter((input) => input.type === "radio");
  const now = inputs.findIndex((input) => input.checked);
  const next = inputs[now < 0 ? 0 : now + by];
  if (next) choose(next);
}

function move(sheet, by) {
  if (questionsOf(sheet).length > 1) activate(sheet, activePlace(sheet) + by);
  else nudge(sheet, by);
}

function readOn(sheet, by) {
  const work = sheet.querySelector(".work");
  const pane = work.scrollHeight > work.clientHeight ? work : document.documentElement;
  pane.scrollBy({ top: by * pane.clientHeight * 0.8 });
}

function reach(sheet, key) {
  const field = [...sheet.querySelectorAll("[data-shortcut]")].find(({ dataset }) => dataset.shortcut === key);
  if (!field || field.closest("[hidden]")) return false;
  if (field.type === "checkbox") field.click();
  else {
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }
  return true;
}

// Returns whether the key was used.
export function press(event, sheet, { skip, undo }) {
  const { target, shiftKey } = event;
  const key = event.key === "," ? "." : event.key.toLowerCase();
  const inTextBox = target.matches("textarea");
  const onControl = target.matches("a, button, summary");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (key === "enter" && sheet && (inTextBox ? modified : !onControl)) {
    // A held key must not approve work that nobody has looked at.
    if (!event.repeat) sheet.requestSubmit();
    return true;
  }
  if (key === "escape" && sheet) {
    document.querySelector(".keys").open = false;
    activate(sheet, activePlace(sheet));
  }
  if (inTextBox || modified) return false;
  const once = (action) => () => event.repeat || action();
  const actions = { u: once(undo) };
  if (sheet) Object.assign(actions, { s: once(skip), arrowup: () => move(sheet, -1), arrowdown: () => move(sheet, 1) });
  const inNumberBox = target.matches("[type=number]");
  if (sheet && !inNumberBox) Object.assign(actions, { arrowleft: () => nudge(sheet, -1), arrowright: () => nudge(sheet, 1) });
  if (sheet && !onControl && !target.matches("[type=checkbox]")) actions[" "] = () => readOn(sheet, shiftKey ? -1 : 1);
  if (Object.hasOwn(actions, key)) {
    typed = null;
    actions[key]();
    return true;
  }
  if (!sheet || key.length > 1) return false;
  // A number box takes its own digits, but not the decimals of the score that led to it.
  if (inNumberBox && !(typed && (key === "." || typed.text.endsWith(".")))) typed = null;
  else if (type(sheet, key, event.timeStamp)) return true;
  return reach(sheet, key);
}
