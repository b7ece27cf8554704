/** On every other page: points to work that the editor left in this browser, and asks before signing out. */
/** @import { Kept } from "./work.js" */
import { api } from "../api.js";
import { counted, element, find } from "../dom.js";
import { keptKeys } from "./kept.js";

const notice = find("#unsent");
const signOut = document.querySelector("form[action$='/sign-out/']");

/** @param {string} [user] */
function places(user) {
  try {
    const entries = keptKeys(localStorage, user).map((key) => /** @type {Kept} */ (JSON.parse(localStorage[key])));
    return [...new Map(entries.map(({ place }) => [place.url, place])).values()];
  } catch (error) {
    if (error instanceof DOMException) return [];
    throw error;
  }
}

// Sending is left to the editor, which can show a refusal, and may still be at work in another tab.
async function show() {
  const user = places().length > 0 && (await api("GET", notice.dataset.user ?? "").catch(() => null))?.user;
  const own = user ? places(user) : [];
  const warning = `Your work on ${counted(own.length, "drawing")} is still in this browser, and may not be saved.`;
  notice.hidden = own.length === 0;
  signOut?.removeAttribute("data-confirm");
  if (notice.hidden) return;
  signOut?.setAttribute("data-confirm", `${warning} Sign out all the same?`);
  const link = element("a", { class: "button small", href: own[0].page }, "Open the editor to save it");
  const text = element("span", {}, warning);
  notice.replaceChildren(element("p", { class: "notice warning row apart", role: "alert" }, text, link));
}

for (const event of ["pageshow", "focus"]) addEventListener(event, show);
