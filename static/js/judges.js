// Picking from the server's list fills in the model, and replaces what belonged to the last one.
document.addEventListener("change", ({ target }) => {
  if (target.id !== "listed" || !target.value) return;
  const facts = { model: target.value, cached_price: "", ...target.selectedOptions[0].dataset };
  for (const [name, value] of Object.entries(facts)) target.form.elements[name].value = value;
});
