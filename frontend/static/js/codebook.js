/** The item form shows only the fields that suit the chosen kind. */
import { find } from "./dom.js";

const form = find(".item-form", HTMLFormElement);
const kind = find("[name=kind]", HTMLSelectElement, form);

function showFields() {
  // A disabled field is not sent, so what was typed for another kind cannot get in the way.
  for (const part of form.querySelectorAll("fieldset[data-for]")) {
    part.toggleAttribute("disabled", !part.matches(`[data-for~="${kind.value}"]`));
  }
}

kind.addEventListener("change", showFields);
showFields();
