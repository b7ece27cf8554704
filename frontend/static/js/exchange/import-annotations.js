/** Previews an import of annotations after every change of the choices, and then carries it out. */
import { counted, element, find, pageData, shape } from "../dom.js";
import { bundle } from "./bundle.js";
import { upload, whileShowing } from "./status.js";

/**
 * @typedef {{label: string, kind: string, count: number, item: string | null, new: boolean}} Label
 * @typedef {{item: string, x: number, y: number, width?: number, height?: number}} Mark
 * @typedef {{name: string, image: string, width: number, height: number, marks: Mark[]}} Sample
 */
const QUESTIONS = ["choice", "rating", "text"];
const form = find("#plan", HTMLFormElement);
const button = find("button", HTMLButtonElement, form);
/** @type {{code: string, name: string, kind: string}[]} */
const items = pageData("items");
/** @type {Map<string, string>} */
const labels = new Map();
/** @type {File[]} */
let files = [];
let asked = 0;

/**
 * @param {boolean} preview
 * @param {import("./status.js").Watcher} watcher
 */
function send(preview, watcher) {
  const body = new FormData(form);
  for (const file of files) body.append("file", file);
  body.set("labels", JSON.stringify(Object.fromEntries(labels)));
  body.set("preview", String(preview));
  return upload(form.dataset.api ?? "", body, watcher);
}

async function preview() {
  const turn = ++asked;
  // Once the plan is shown, progress above it would move the button from under a click.
  const report = await whileShowing(form.hidden ? "Reading the annotations" : "", (watcher) => send(true, watcher));
  if (!report || turn !== asked) return;
  const changes = report.new + report.replaced;
  const nothing = report.drawings ? "There is nothing new to import" : "None of this fits a drawing of the study";
  find("#headline").textContent = changes ? `Ready to import ${amount(report)}` : nothing;
  form.classList.toggle("unmatched", !report.drawings);
  const tasks = report.tasks.map((/** @type {any} */ task) => `“${task.name}”${task.new ? " (new)" : ""}`).join(", ");
  find("#credit").textContent =
    `${report.formats.join(", ")}, for ${counted(report.drawings, "drawing")} of this study.`;
  find("#annotator", HTMLInputElement).placeholder = report.annotators.join(", ");
  find("#task", HTMLInputElement).placeholder = tasks;
  find("#replacing").hidden = !report.conflicting && !report.replaced;
  find("#findings").replaceChildren(...findings(report));
  find("#samples").replaceChildren(...report.samples.map(sample));
  // Left alone once drawn, so that the menu in use keeps the focus.
  if (form.hidden) find("#labels").replaceChildren(...report.labels.map(labelRow));
  button.disabled = !changes;
  form.hidden = false;
}

/** @param {any} report */
function amount(report) {
  const parts = [report.marks && counted(report.marks, "mark"), report.answers && counted(report.answers, "answer")];
  return `${counted(report.new + report.replaced, "annotation")} with ${parts.filter(Boolean).join(" and ") || "no marks"}`;
}

/** @param {any} report */
function findings(report) {
  const counts = [
    [report.unchanged, "Annotations that the study already has"],
    [report.conflicting, "Annotations left out, as they differ from the annotator’s earlier work"],
    [report.replaced, "Earlier annotations replaced, and kept in their history"],
  ].filter(([count]) => count);
  const notes = [...counts.map(([count, what]) => `${what}: ${count.toLocaleString("en-GB")}.`), ...report.notes];
  const list = (/** @type {string[]} */ lines) =>
    element(
      "ul",
      { class: "findings", tabindex: lines.length > 8 && 0 },
      ...lines.map((line) => element("li", {}, line)),
    );
  const more = report.problem_count > report.problems.length ? ["…"] : [];
  const problems = element("summary", {}, `${report.problem_count.toLocaleString("en-GB")} cannot be imported`);
  return [
    ...(notes.length ? [list(notes)] : []),
    ...(report.problem_count
      ? [element("details", { class: "notice warning", open: true }, problems, list([...report.problems, ...more]))]
      : []),
  ];
}

/** @param {Label} label */
function labelRow({ label, kind, count, item, new: isNew }) {
  const kinds = QUESTIONS.includes(kind) ? QUESTIONS : [kind, "point"];
  const fitting = items.filter((each) => kinds.includes(each.kind));
  /** @type {HTMLSelectElement} */
  const menu = element(
    "select",
    { "aria-label": `Item for ${label}`, onchange: () => labels.set(label, menu.value) },
    new Option("A new item", ":new"),
    new Option("Leave out", ":skip"),
    ...fitting.map((each) => new Option(`${each.name} (${each.code === each.name ? "" : `${each.code}, `}${each.kind})`, each.code)),
  );
  menu.value = isNew ? ":new" : (item ?? ":skip");
  const name = element("th", { scope: "row" }, `${label} `, element("span", { class: "chip" }, kind));
  return element(
    "tr",
    {},
    name,
    element("td", { class: "number" }, count.toLocaleString("en-GB")),
    element("td", {}, menu),
  );
}

/** @param {Sample} shown */
function sample({ name, image, width, height, marks }) {
  const picture = shape("svg", {
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": `${name} with its marks`,
  });
  picture.append(shape("image", { href: image, width, height }));
  const r = Math.max(width, height) / 80;
  for (const layer of ["halo", "line"]) {
    for (const { x, y, width, height = 0 } of marks) {
      picture.append(
        width
          ? shape("rect", { class: layer, x, y, width, height })
          : shape("circle", { class: layer, cx: x, cy: y, r }),
      );
    }
  }
  return element("li", { class: "tile sample" }, picture, element("span", {}, name));
}

/** @param {File[]} chosen */
async function choose(chosen) {
  form.hidden = true;
  labels.clear();
  files = (await whileShowing("Reading the files", () => bundle(chosen))) ?? [];
  if (files.length) preview();
}

for (const input of find("#drop").querySelectorAll("input")) {
  input.addEventListener("change", () => {
    choose([...(input.files ?? [])]);
    input.value = "";
  });
}

find("#drop").addEventListener("dragover", (event) => event.preventDefault());
find("#drop").addEventListener("drop", (event) => {
  event.preventDefault();
  const dropped = [...(event.dataTransfer?.items ?? [])];
  if (dropped.some((each) => each.webkitGetAsEntry()?.isDirectory)) {
    whileShowing("", () => Promise.reject(new Error("Use “Choose a folder” for a folder.")));
  } else choose([...(event.dataTransfer?.files ?? [])]);
});

form.addEventListener("change", preview);
// Enter in a name asks for a preview. Only the button imports.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
  event.preventDefault();
  preview();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  asked++;
  form.inert = find("#drop").inert = true;
  const report = await whileShowing(
    "Importing",
    (watcher) => send(false, watcher),
    "Cancelled. What was saved until then stays. Choose Import again to continue.",
  );
  form.inert = find("#drop").inert = false;
  if (!report) return;
  form.hidden = true;
  const tasks = element("a", { href: "../../tasks/" }, "See the tasks");
  find("#status").append(
    element("p", { class: "notice success" }, `Imported ${amount(report)}. `, tasks),
    ...findings(report),
  );
});
