/** The import page: images go up first, and then each table is previewed against them. */
import { element, find } from "../dom.js";
import "./forms.js";
import { chosen, dropped, sortByKind } from "./picking.js";
import { TablePreview } from "./table.js";
import { Upload } from "./upload.js";

const drop = find("#drop");
const activity = find("#activity");
const notes = find("#notes");
const study = drop.dataset.api ?? "";
let queue = Promise.resolve();
let unfinished = 0;

/** @param {HTMLElement} card */
function show(card) {
  activity.hidden = false;
  activity.prepend(card);
}

async function refreshNotes() {
  const response = await fetch(notes.dataset.source ?? "").catch(() => null);
  if (response?.ok && !response.redirected) notes.innerHTML = await response.text();
}

/** @param {import("./picking.js").Named[]} files */
async function take(files) {
  const kinds = sortByKind(files);
  const upload = new Upload(study);
  if (kinds.images.length || kinds.archives.length || !kinds.tables.length) {
    show(upload.card);
    await upload.run(kinds, drop.dataset.gallery ?? "");
    await refreshNotes();
  }
  for (const table of [...kinds.tables, ...upload.tables]) {
    const preview = new TablePreview(study, table, upload.drawings, refreshNotes);
    if (upload.card.isConnected) upload.card.after(preview.card);
    else show(preview.card);
    await preview.send();
    preview.card.scrollIntoView({ block: "nearest" });
  }
}

/** @param {Promise<import("./picking.js").Named[]>} files */
function enqueue(files) {
  unfinished += 1;
  queue = queue
    .then(async () => take(await files))
    .catch((error) => show(element("p", { class: "notice error", role: "alert" }, error.message)))
    .finally(() => (unfinished -= 1));
}

for (const input of drop.querySelectorAll("input")) {
  input.addEventListener("change", () => {
    enqueue(Promise.resolve(chosen(input.files)));
    input.value = "";
  });
}
// Anywhere on the page, since a drop that misses would open the file in place of Limner.
addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
addEventListener("dragleave", () => drop.classList.remove("over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  if (event.dataTransfer?.types.includes("Files")) enqueue(dropped(event.dataTransfer));
});
addEventListener("beforeunload", (event) => {
  if (unfinished || activity.querySelector(".unapplied")) event.preventDefault();
});
notes.addEventListener("saved", (event) => {
  event.preventDefault();
  refreshNotes();
});
