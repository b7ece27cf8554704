/** What is said about the whole drawing: the task's questions and a comment. */
/** @import { Item } from "./types.js" */
/** @import { Store } from "./store.js" */
import { element, find } from "../dom.js";
import { printedOn } from "./keys.js";

export class Questions {
  /** @type {Map<Item, HTMLElement>} */
  #fields = new Map();

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    find("#questions").append(...store.questions.map((item) => this.#field(item)));
    const comment = find("#comment", HTMLTextAreaElement);
    comment.addEventListener("input", () => store.edit({ comment: comment.value }, "comment"));
    store.watch(() => {
      if (comment.value !== store.content.comment) comment.value = store.content.comment;
    });
  }

  /** @param {Item} item */
  focus(item) {
    const field = this.#fields.get(item);
    /** @type {HTMLElement | null | undefined} */ (
      field?.querySelector(":checked") ?? field?.querySelector("input, textarea")
    )?.focus();
  }

  /**
   * @param {Item} item
   * @param {string | number} value "" for no answer
   */
  #answer({ code, kind }, value) {
    const { [code]: _, ...others } = this.store.content.answers;
    this.store.edit(
      { answers: value === "" ? others : { ...others, [code]: value } },
      kind === "text" ? `answer ${code}` : undefined,
    );
  }

  /** @param {Item} item */
  #field(item) {
    const theirs = element("p", { class: "hint" });
    const field = element(
      "fieldset",
      { class: "question" },
      element(
        "legend",
        {},
        item.name,
        " ",
        item.hotkey && element("kbd", { "aria-hidden": "true" }, item.hotkey.toUpperCase()),
      ),
      item.guidance && element("p", { class: "hint" }, item.guidance),
      item.kind === "text" ? this.#text(item) : this.#options(item),
      theirs,
    );
    this.store.watch(() => {
      const ratings = this.store.sheet?.comparison?.ratings ?? [];
      theirs.textContent = ratings
        .map(({ name, answers }) => `${name}: ${answers[item.code] ?? "no answer"}`)
        .join(" · ");
    });
    this.#fields.set(item, field);
    return field;
  }

  /** @param {Item} item */
  #text(item) {
    const box = element("textarea", { rows: 2, maxlength: 20_000, "aria-label": item.name });
    box.addEventListener("input", () => this.#answer(item, box.value));
    this.store.watch(() => {
      const answer = String(this.store.content.answers[item.code] ?? "");
      if (box.value !== answer) box.value = answer;
    });
    return box;
  }

  /** @param {Item} item */
  #options(item) {
    const { store } = this;
    const radios = item.options.map((option) => {
      // A second click takes the answer back.
      const onclick = () => this.#answer(item, store.content.answers[item.code] === option ? "" : option);
      return element("input", { type: "radio", name: `answer ${item.code}`, onclick });
    });
    store.watch(() =>
      radios.forEach((radio, index) => (radio.checked = store.content.answers[item.code] === item.options[index])),
    );
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      const digit = event.ctrlKey || event.metaKey ? NaN : parseInt(printedOn(event));
      const option = item.kind === "rating" ? item.options.find((value) => value === digit) : item.options[digit - 1];
      if (option === undefined) return;
      event.preventDefault();
      this.#answer(item, option);
      find("#stage").focus();
    };
    const labels = radios.map((radio, index) => element("label", {}, radio, String(item.options[index])));
    return element("div", { class: `options ${item.kind}`, onkeydown }, ...labels);
  }
}
