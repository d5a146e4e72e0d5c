// Replacing a button between the press and the release would swallow the click.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (document.querySelector("#overview :active")) detail.shouldSwap = false;
});
