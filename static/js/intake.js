// Sending files, and pasting a table with its cells intact.

for (const name of ["dragenter", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => event.target.closest?.(".drop")?.classList.toggle("over", name === "dragenter"));
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const status = form.querySelector("[data-sending]");
  if (!status) return;
  const files = [...form.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  const [mostBytes, mostFiles] = [Number(form.dataset.mostBytes), Number(form.dataset.mostFiles)];
  const tooMuch = bytes > mostBytes || files.length > mostFiles;
  status.hidden = !files.length;
  status.classList.toggle("bad", tooMuch);
  status.textContent = tooMuch
    ? `That is over the limit of ${(mostBytes / 1e6).toLocaleString("en")} MB or ${mostFiles.toLocaleString("en")} files. Add it in parts.`
    : `Sending ${files.length === 1 ? files[0].name : `${files.length} files`}…`;
  if (tooMuch || !files.length) {
    event.preventDefault();
    form.reset();
  } else if (form.elements.places) {
    // A browser sends a folder's files without their folders.
    form.elements.places.value = [...form.elements.folder.files].map((file) => file.webkitRelativePath).join("\n");
  }
});

// Going back must not send the last choice again with the next.
addEventListener("pageshow", () => {
  for (const status of document.querySelectorAll("[data-sending]")) {
    status.hidden = true;
    status.closest("form").reset();
  }
});

// A word processor's plain text loses the cell borders as soon as a cell has two paragraphs; its HTML keeps them.
document.addEventListener("paste", (event) => {
  if (!event.target.matches("[data-paste-table]")) return;
  // Read as text with styles removed, since the page's policy reports even those that are never applied.
  const html = event.clipboardData.getData("text/html").replace(/<style[^]*?<\/style>|\sstyle=("[^"]*"|'[^']*')/gi, "");
  const table = new DOMParser().parseFromString(html.replace(/<br[^>]*>|<\/(p|div|li)>/gi, "\u2029"), "text/html").querySelector("table");
  if (!table) return;
  const cellText = (cell) => {
    const text = cell.textContent.split("\u2029").map((line) => line.replace(/\s+/g, " ").trim()).filter(Boolean).join("\n");
    return (/["\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text) + "\t".repeat(cell.colSpan - 1);
  };
  event.preventDefault();
  event.target.value = [...table.rows].map((row) => [...row.cells].map(cellText).join("\t")).join("\n");
});
