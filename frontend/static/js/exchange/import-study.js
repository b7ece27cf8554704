/** Uploads a study's archive, and opens the study that it became. */
import { find } from "../dom.js";
import { upload, whileShowing } from "./status.js";

const form = find("#restore", HTMLFormElement);
const [archive, slug] = ["#archive", "#slug"].map((selector) => find(selector, HTMLInputElement));
const button = find("button", HTMLButtonElement, form);

archive.addEventListener("change", () => {
  const stem = archive.files?.[0]?.name.replace(/(-archive.*)?\.zip$/i, "") ?? "";
  slug.value ||= stem.replace(/[^\w-]+/g, "-").slice(0, 50);
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [address, page] = [form.dataset.api, form.dataset.study].map((text) => text?.replace("SLUG", slug.value) ?? "");
  button.disabled = true;
  const study = await whileShowing(
    "Restoring",
    (watcher) => upload(address, new FormData(form), watcher),
    "Cancelled. An unfinished restore leaves nothing behind.",
  );
  button.disabled = false;
  if (study) location.assign(page);
});
