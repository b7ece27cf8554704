/** Always says whether the work is saved, and what can be done when it is not. */
/** @import { Outbox } from "./outbox.js" */
/** @import { Store } from "./store.js" */
/** @import { Work } from "./work.js" */
import { counted, element, find } from "../dom.js";
import { ask } from "./messages.js";

/**
 * @param {Store} store
 * @param {Outbox} outbox
 * @param {string} signIn
 */
export function showSaving(store, outbox, signIn) {
  const [state, trouble] = [find("#save-state"), find("#trouble")];
  /** @type {(label: string, onclick: () => unknown) => HTMLElement} */
  const button = (label, onclick) => element("button", { type: "button", class: "button small", onclick }, label);

  /** @param {Work[]} waiting */
  function delay(waiting) {
    const signedOut = waiting.some((work) => work.problem?.status === 401);
    const kept = outbox.keeping ? "is kept in this browser" : "is only in this tab, so keep it open,";
    const cause = signedOut ? "You are signed out." : waiting[0].problem?.message;
    const text = `${cause} Your work on ${counted(waiting.length, "drawing")} ${kept} and will be saved as soon as possible.`;
    const link = signedOut && element("a", { class: "button small", href: signIn, target: "_blank" }, "Sign in again");
    return element("p", { class: "notice warning" }, element("span", {}, text), link);
  }

  /** @param {Work} work */
  function refusal(work) {
    const { code, page } = work.place;
    const discard = async () =>
      (await ask(`Discard your unsaved changes to drawing ${code}?`, "Discard")) && outbox.discard(work);
    return element(
      "p",
      { class: "notice error" },
      element("span", {}, `The server refused your changes to drawing ${code}: ${work.problem?.message}`),
      work !== store.work && element("a", { class: "button small", href: page }, "Open it"),
      button("Try again", () => outbox.sendAll()),
      button("Download a copy", () => download(work)),
      button("Discard", discard),
    );
  }

  let shown = "";
  store.watch(() => {
    const { unsaved } = outbox;
    const failed = unsaved.filter((work) => work.problem);
    const [text, tone] = failed.length
      ? ["Not saved", "error"]
      : unsaved.length
        ? ["Saving…", ""]
        : ["Saved", "success"];
    if (state.textContent !== text) Object.assign(state, { textContent: text, className: `chip ${tone}` });

    const waiting = failed.filter((work) => !work.refused);
    const notices = [
      ...(waiting.length ? [delay(waiting)] : []),
      ...failed.filter((work) => work.refused).map(refusal),
    ];
    const words = notices.map((notice) => notice.textContent).join();
    if (words !== shown) trouble.replaceChildren(...notices);
    shown = words;
  });
}

/** @param {Work} work */
function download({ place, content }) {
  const href = URL.createObjectURL(new Blob([JSON.stringify({ drawing: place.code, ...content }, null, 2)]));
  element("a", { href, download: `unsaved-${place.code}.json` }).click();
  URL.revokeObjectURL(href);
}
