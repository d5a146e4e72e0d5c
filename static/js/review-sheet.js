// One item's form: its scores, its running total, and the draft that survives a reload.
const draftKey = (sheet) => `draft ${document.getElementById("outbox").dataset.name} ${sheet.parentElement.dataset.pile} ${sheet.dataset.item} ${sheet.dataset.version}`;
const sameWords = (one, other) => one.trim().split(/\s+/).join() === other.trim().split(/\s+/).join();

export const questionsOf = (sheet) => [...sheet.querySelectorAll(".question")];
export const inputsOf = (sheet, place) => [...sheet.querySelectorAll(`[name="score-${place}"]`)];
export const fieldsOf = (sheet) => Object.fromEntries(new FormData(sheet));

export function scoreOf(sheet, place) {
  const value = fieldsOf(sheet)[`score-${place}`];
  return value ? Number(value) : null;
}

export function firstMissing(sheet) {
  return questionsOf(sheet).find(({ dataset }) => Number(dataset.weight) && scoreOf(sheet, dataset.place) === null);
}

export function activePlace(sheet) {
  return Number(sheet.querySelector(".question.active")?.dataset.place ?? 0);
}

export function activate(sheet, place, { focus = true } = {}) {
  const question = questionsOf(sheet)[place];
  if (!question) return;
  questionsOf(sheet).forEach((other) => other.classList.toggle("active", other === question));
  sheet.querySelectorAll("[data-meanings]").forEach((list) => list.classList.toggle("active", list.dataset.meanings === String(place)));
  sheet.querySelectorAll("mark").forEach((mark) => {
    mark.classList.toggle("active", mark.dataset.quotes.split(" ").includes(String(place)));
  });
  if (!focus) return;
  const box = question.querySelector("[type=number]");
  (box ?? question).focus({ preventScroll: true });
  box?.select();
  question.scrollIntoView({ block: "nearest" });
}

export function refresh(sheet) {
  const questions = questionsOf(sheet);
  const scores = questions.map((_, place) => scoreOf(sheet, place));
  const sum = questions.reduce((total, question, place) => total + question.dataset.weight * scores[place], 0);
  const show = (root, selector, text) => root.querySelectorAll(selector).forEach((node) => (node.textContent = text));
  show(sheet, "[data-total]", firstMissing(sheet) ? "–" : Number(sum.toFixed(2)));
  show(sheet, "[data-hint]", "");
  questions.forEach((question, place) => {
    const chosen = inputsOf(sheet, place).find((input) => input.checked);
    const description = question.querySelector("[data-description]");
    // Named, so that the rubric's words are not taken for the judge's reason.
    const meaning = chosen?.parentElement.title && `${chosen.dataset.label} means: ${chosen.parentElement.title}`;
    if (description) description.textContent = meaning || description.dataset.description;
    show(question, "[data-chosen]", chosen?.dataset.label ?? "");
    question.querySelectorAll("[type=number]").forEach(checkTyped);
  });
  const feedback = sheet.elements.feedback;
  if (feedback) {
    const writtenFor = feedback.dataset.writtenFor.split(" ").map((score) => (/\d/.test(score) ? Number(score) : null));
    const fits = scores.every((score, place) => score === writtenFor[place]);
    const untouched = feedback.value.trim() && sameWords(feedback.value, feedback.defaultValue);
    sheet.querySelector("[data-held]").hidden = fits || !untouched;
  }
}

function checkTyped(box) {
  const allowed = box.dataset.allowed.split(" ").filter(Boolean).map(Number);
  const between = box.value && allowed.length && !allowed.some((score) => Math.abs(score - box.value) <= 0.001);
  box.setCustomValidity(between ? `This scale goes ${allowed.slice(0, 3).join(", ")} and so on.` : "");
}

export function keepDraft(sheet) {
  const { ticket, ...draft } = fieldsOf(sheet);
  sessionStorage.setItem(draftKey(sheet), JSON.stringify(draft));
}

export const dropDraft = (sheet) => sessionStorage.removeItem(draftKey(sheet));

export function restoreDraft(sheet) {
  const draft = JSON.parse(sessionStorage.getItem(draftKey(sheet)));
  if (!draft) return;
  for (const field of sheet.querySelectorAll("input:not([type=hidden]), textarea")) {
    if (["radio", "checkbox"].includes(field.type)) field.checked = draft[field.name] === field.value;
    else field.value = draft[field.name] ?? "";
  }
}
