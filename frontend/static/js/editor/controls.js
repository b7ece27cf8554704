/** Keeps the buttons and the headings true to what is being edited. */
/** @import { Flow } from "./flow.js" */
import { find } from "../dom.js";
import { STATUS_NAMES } from "./past.js";

/**
 * @param {string} command
 * @param {Partial<HTMLButtonElement>} state
 */
function set(command, state) {
  for (const button of document.querySelectorAll(`[data-command="${command}"]`)) Object.assign(button, state);
}

/** @param {Flow} flow */
export function showControls(flow) {
  const { store, picture } = flow;
  store.watch(() => {
    const { work, sheet, content, steps } = store;
    const ended = !work && !flow.moving && flow.started;
    find(".editor").classList.toggle("ended", ended);
    find("#stage").ariaBusy = String(flow.moving || !flow.started);
    find("#code").textContent = sheet?.drawing.code ?? "";
    const changed = work?.base.submitted && content.status === "draft";
    const status = changed ? "Changed: submit again" : content.status === "draft" ? "" : STATUS_NAMES[content.status];
    Object.assign(find("#status"), {
      textContent: status,
      hidden: !status,
      className: `chip ${content.status === "submitted" ? "" : "warning"}`,
    });
    find("#note").hidden = !work?.base.note;
    find("#note q").textContent = work?.base.note ?? "";

    set("undo", { disabled: !steps.done.length });
    set("redo", { disabled: !steps.undone.length });
    set("select", { ariaPressed: String(!store.chosen) });
    set("hide", { ariaPressed: String(store.allHidden) });
    set("boost", { ariaPressed: String(picture.boosted) });
    set("flag", { ariaPressed: String(content.flagged) });
    set("reverse", { hidden: !sheet?.drawing.back_image });
    set("back", { disabled: !flow.trail.length });
    set("skip", { textContent: flow.skipOnlyMovesOn ? "Next" : "Skip" });
    set("nothing", { disabled: content.marks.length > 0, hidden: !store.markItems.length });
  });
  picture.viewport.addEventListener(
    "change",
    () => (find("#zoom").textContent = `${Math.round(picture.viewport.scale * 100)}%`),
  );
}
