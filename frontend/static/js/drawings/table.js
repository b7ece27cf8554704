/** The preview of a table: its questions, its columns and its matches. Nothing changes until it is applied. */
import { api, ApiError } from "../api.js";
import { counted, element, pageData } from "../dom.js";
import { nameList } from "./upload.js";

/** @typedef {{header: string, role: string, type: string | null, examples: string[]}} Column */

/** @type {{roles: Record<string, string>, types: string[]}} */
const rules = pageData("rules");
const SHARED_ROLES = ["variable", "ignored"];

export class TablePreview {
  card = element("section", { class: "card stack unapplied" });
  /** @type {Record<string, any>} */
  #choices = {};
  /** As last understood, so that a mapping that fails can be put right. @type {Column[]} */
  #columns = [];

  /**
   * @param {string} study The study's address in the API.
   * @param {import("./picking.js").Named} table
   * @param {number[]} among The drawings that came with it.
   * @param {() => void} onApplied
   */
  constructor(study, table, among, onApplied) {
    this.address = `${study}metadata/`;
    this.table = table;
    this.among = among;
    this.onApplied = onApplied;
    this.card.ariaLabel = table.name;
    this.#render(element("p", { class: "muted", role: "status" }, "Reading the table"));
  }

  async send(preview = true) {
    const form = new FormData();
    form.append("file", this.table.file);
    form.append("preview", String(preview));
    form.append("choices", JSON.stringify(this.#choices));
    form.append("among", JSON.stringify(this.among));
    const focused = this.card.contains(document.activeElement) && document.activeElement;
    this.card.inert = true;
    try {
      this.#showReport(await api("POST", this.address, form));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.#showProblem(error);
    }
    this.card.inert = false;
    if (focused) {
      const same = [...this.card.querySelectorAll("select")].find((one) => one.ariaLabel === focused.ariaLabel);
      (same ?? this.card.querySelector("h2"))?.focus();
    }
  }

  /** @param {...(Node | false)} parts */
  #render(...parts) {
    const title = element("h2", { tabindex: -1 }, this.table.name);
    this.card.replaceChildren(title, ...parts.filter((part) => part !== false));
  }

  /**
   * @param {string} label
   * @param {() => unknown} onclick
   */
  #button(label, onclick, kind = "") {
    return element("button", { class: `button ${kind}`, onclick }, label);
  }

  /** @param {ApiError} error */
  #showProblem(error) {
    /** @type {{label: string, choices: object}[]} */
    const options = error.body?.options ?? [];
    const answer = (/** @type {object} */ choices) => () => {
      this.#choices = choices;
      this.send();
    };
    const unread = error.status ? error.message : `${error.message} If you have changed the file, choose it again.`;
    const misread = error.body?.column;
    const ignoring = { ...this.#choices, roles: { ...this.#choices.roles, [misread]: "ignored" } };
    this.#render(
      element("p", { class: `notice ${options.length ? "warning" : "error"}`, role: "alert" }, unread),
      this.#mapping(),
      element(
        "div",
        { class: "row" },
        ...options.map((option) => this.#button(option.label, answer(option.choices))),
        Boolean(misread) && this.#button(`Ignore the column “${misread}”`, answer(ignoring)),
        this.#button("Leave this table out", () => this.card.remove()),
      ),
    );
  }

  /** @param {any} report */
  #showReport(report) {
    this.#columns = report.columns;
    const matched = `${report.matched.toLocaleString("en-GB")} of ${counted(report.rows, "row")}`;
    /** @type {{file: string, drawings: string[]}[]} */
    const ambiguous = report.ambiguous;
    const doubts = ambiguous.map((row) => `${row.file} could be ${row.drawings.join(" or ")}`);
    const lists = [
      nameList("Rows that wait for their drawing", report.unmatched, { count: report.unmatched_count }),
      nameList("Rows left out, as their name is not unique", doubts, { count: report.ambiguous_count, open: true }),
      nameList("Drawings with no row", report.without_row, { count: report.without_row_count }),
      nameList("Drawings whose values are replaced", report.overwritten_examples, { count: report.overwritten }),
    ];
    if (report.applied) {
      this.card.classList.remove("unapplied");
      const applied = `Applied: ${matched} matched a drawing.`;
      this.#render(element("p", { class: "notice success", role: "status" }, applied), ...lists);
      return this.onApplied();
    }
    const spanning = `${counted(report.spanning_ages, "age")} will have no age group, as each spans a boundary.`;
    const warnings = [...report.warnings, ...(report.spanning_ages ? [spanning] : [])];
    this.#render(
      element("p", { class: "notice", role: "status" }, `${matched} match a drawing. Nothing has changed yet.`),
      this.#mapping(),
      ...warnings.map((warning) => element("p", { class: "notice warning" }, warning)),
      ...lists,
      element(
        "div",
        { class: "row" },
        this.#button("Apply the table", () => this.send(false), "primary"),
        this.#button("Leave this table out", () => this.card.remove()),
      ),
    );
  }

  #mapping() {
    const headings = ["Column", "Examples", "Read as", "Type"].map((text) => element("th", { scope: "col" }, text));
    const head = element("thead", {}, element("tr", {}, ...headings));
    const body = element("tbody", {}, ...this.#columns.map((column) => this.#row(column)));
    const table = element("table", { class: "mapping" }, head, body);
    return body.rows.length > 0 && element("div", { class: "scrolls" }, table);
  }

  /** @param {Column} column */
  #row({ header, role, type, examples }) {
    const types = Object.fromEntries(rules.types.map((name) => [name, name]));
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, header),
      element("td", {}, examples.join(", ")),
      element("td", {}, this.#select(`Read “${header}” as`, "roles", header, rules.roles, role)),
      element("td", {}, type && this.#select(`Type of “${header}”`, "types", header, types, type)),
    );
  }

  /**
   * @param {string} label
   * @param {"roles" | "types"} kind
   * @param {string} header
   * @param {Record<string, string>} options
   * @param {string} understood
   */
  #select(label, kind, header, options, understood) {
    const current = this.#choices[kind]?.[header] ?? understood;
    const items = Object.entries(options).map(([value, text]) => new Option(text, value, false, value === current));
    const select = element("select", { "aria-label": label }, ...items);
    select.addEventListener("change", () => {
      const shared = kind === "types" || SHARED_ROLES.includes(select.value);
      const kept = Object.entries(this.#choices[kind] ?? {}).filter(([, value]) => shared || value !== select.value);
      this.#choices[kind] = { ...Object.fromEntries(kept), [header]: select.value };
      this.send();
    });
    return select;
  }
}
