// Behaviour that any page can ask for with an attribute.

// <form data-confirm="Delete this?">, or the same on its button.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// <select data-submit> sends its form when changed.
document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  document.querySelectorAll(".menu[open]").forEach((menu) => {
    if (!menu.contains(event.target)) menu.open = false;
  });
  if (event.target.closest("[data-print]")) print();
  if (event.target.closest("[data-go-back]")) history.back();
  const copy = event.target.closest("[data-copy]");
  if (copy) {
    const field = copy.parentElement.querySelector("input");
    field.select();
    navigator.clipboard?.writeText(field.value).then(() => (copy.textContent = "Copied"));
  }
});

// A page that updates itself says so when it no longer can.
document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  document.getElementById("offline").hidden = xhr.status > 0 && xhr.status < 500;
});

// On a narrow screen the open tab may lie beyond the edge of its row.
document.querySelectorAll(".tabs [aria-current]").forEach((tab) => {
  const row = tab.parentElement;
  row.scrollLeft = tab.offsetLeft - row.offsetLeft - (row.clientWidth - tab.offsetWidth) / 2;
});
