/** Sending images and archives, with progress and a summary. */
import { api, ApiError } from "../api.js";
import { counted, element, pageData } from "../dom.js";
import { unpacked } from "./picking.js";

/** @typedef {import("./picking.js").Named} Named */

/** @type {{imageBytes: number, archiveBytes: number}} */
const limits = pageData("rules");
// Small files share a request, which costs more than they do. A large one goes alone.
const BATCH_FILES = 25;
const BATCH_BYTES = 8e6;
const AT_ONCE = 4;

/**
 * A folded list of names, or nothing when there are none.
 * @param {string} title
 * @param {string[]} names
 * @param {{count?: number, open?: boolean}} [options]
 */
export function nameList(title, names, { count = names.length, open = false } = {}) {
  const items = [...names.slice(0, 1000), ...(count > 1000 ? ["…"] : [])].map((name) => element("li", {}, name));
  const summary = element("summary", {}, `${title}: ${count.toLocaleString("en-GB")}`);
  return count > 0 && element("details", { open }, summary, element("ul", { class: "names", tabindex: 0 }, ...items));
}

/** @param {Named[]} images */
function inBatches(images) {
  /** @type {Named[][]} */
  const batches = [];
  let bytes = Infinity;
  for (const image of images) {
    if (bytes + image.file.size > BATCH_BYTES || batches.at(-1)?.length === BATCH_FILES) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)?.push(image);
    bytes += image.file.size;
  }
  return batches;
}

/** @param {Named[]} files */
function formWith(files) {
  const form = new FormData();
  for (const { file, name } of files) {
    form.append("file", file, "upload");
    form.append("name", name);
  }
  return form;
}

export class Upload {
  /** The ids of the drawings that these files turned out to be. @type {number[]} */
  drawings = [];
  /** Those that were inside archives. @type {Named[]} */
  tables = [];
  /** @type {string[]} */
  #failed = [];
  #imported = 0;
  #duplicates = 0;
  #done = 0;
  #total = 0;
  /** Why the upload stopped early. */
  #stopped = "";
  #status = element("p", { class: "muted", role: "status" });
  #bar = element("progress", { value: 0, "aria-label": "Import" });

  /** @param {string} study The study's address in the API. */
  constructor(study) {
    this.study = study;
    const onclick = () => (this.#stopped = "You stopped it.");
    const stop = element("button", { class: "button small", onclick }, "Stop");
    const title = element("div", {}, element("h2", {}, "Importing"), this.#status);
    const heading = element("div", { class: "row apart" }, title, stop);
    this.card = element("section", { class: "card stack" }, heading, this.#bar);
  }

  /**
   * @param {Record<"images" | "archives" | "others", Named[]>} files
   * @param {string} gallery
   */
  async run({ images, archives, others }, gallery) {
    this.#total = images.length + archives.length;
    const batches = inBatches(this.#within(limits.imageBytes, images));
    this.#show();
    const sendAll = async () => {
      for (let batch; !this.#stopped && (batch = batches.shift()); ) await this.#sendImages(batch);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, sendAll));
    for (const archive of this.#within(limits.archiveBytes, archives)) {
      if (!this.#stopped) await this.#sendArchive(archive);
    }
    const again = "Drop the same files again to continue: what is already in is recognised.";
    const parts = [
      element(
        "div",
        { class: "row apart" },
        element("h2", { role: "status" }, `${counted(this.#imported, "drawing")} imported`),
        this.drawings.length > 0 && element("a", { class: "button", href: gallery }, "See the drawings"),
      ),
      this.#stopped && element("p", { class: "notice warning" }, `Unfinished. ${this.#stopped} ${again}`),
      this.#duplicates > 0 && element("p", {}, `Already in the study: ${this.#duplicates.toLocaleString("en-GB")}`),
      nameList("Not imported", this.#failed.sort(), { open: true }),
      nameList("Left out, as they are not images", others.map(({ name }) => name)),
    ];
    this.card.replaceChildren(...parts.filter((part) => part instanceof Node));
  }

  /**
   * @param {number} limit
   * @param {Named[]} files
   */
  #within(limit, files) {
    for (const { name } of files.filter(({ file }) => file.size > limit)) {
      this.#failed.push(`${name}: The file is larger than the limit of ${(limit / 1e6).toLocaleString("en-GB")} MB.`);
      this.#done += 1;
    }
    return files.filter(({ file }) => file.size <= limit);
  }

  #show(message = `${this.#done.toLocaleString("en-GB")} of ${counted(this.#total, "file")}`, share = 0) {
    this.#status.textContent = message;
    this.#bar.value = (this.#done + share) / Math.max(this.#total, 1);
  }

  /** @param {Named[]} batch */
  async #sendImages(batch) {
    try {
      const { outcomes } = await api("POST", `${this.study}uploads/`, formWith(batch));
      for (const { name, status, drawing, reason } of outcomes) {
        this.#imported += Number(status === "imported");
        this.#duplicates += Number(status === "duplicate");
        if (drawing) this.drawings.push(drawing);
        else this.#failed.push(`${name}: ${reason}`);
      }
      this.#done += batch.length;
    } catch (error) {
      // One file that the browser cannot read, or a proxy's limit, fails the whole request.
      if (batch.length === 1) await this.#refused(batch[0], error);
      else for (const one of batch) if (!this.#stopped) await this.#sendImages([one]);
    }
    this.#show();
  }

  /** @param {Named} archive */
  async #sendArchive(archive) {
    try {
      this.#show(`Uploading ${archive.name}`);
      let job = await api("POST", `${this.study}drawings/`, formWith([archive]));
      const address = `${this.study}jobs/${job.id}/`;
      while (job.status === "queued" || job.status === "running") {
        this.#show(`${archive.name}: ${job.message || "starting"}`, job.progress);
        await new Promise((resolve) => setTimeout(resolve, 250));
        job = await (this.#stopped ? api("POST", `${address}cancel/`) : api("GET", address));
      }
      if (job.status !== "done") return void (this.#stopped ||= job.error || "It was cancelled.");
      for (const entry of job.result.tables_left_out) {
        await unpacked(archive.file, entry).then(
          (table) => this.tables.push(table),
          () => this.#failed.push(`${entry.name}: The table cannot be unpacked. Drop it here by itself.`),
        );
      }
      this.#imported += job.result.imported;
      this.#duplicates += job.result.duplicates;
      this.drawings = this.drawings.concat(job.result.drawings);
      for (const { name, reason } of job.result.failed) this.#failed.push(`${name}: ${reason}`);
      this.#done += 1;
    } catch (error) {
      await this.#refused(archive, error);
    }
  }

  /**
   * Blame the file and go on, unless the server is out of reach or the sign-in has ended.
   * @param {Named} named
   * @param {unknown} error
   */
  async #refused({ file, name }, error) {
    if (!(error instanceof ApiError)) throw error;
    const readable = await file.slice(0, 1).arrayBuffer().then(Boolean, () => false);
    if (readable && [0, 401, 403, 404, 502, 503].includes(error.status)) {
      this.#stopped = error.message;
    } else {
      this.#failed.push(`${name}: ${readable ? error.message : "The file cannot be opened."}`);
      this.#done += 1;
    }
  }
}
