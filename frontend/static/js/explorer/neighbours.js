/** On a drawing's page: its nearest neighbours in a run. */
import { api } from "../api.js";
import { element, find } from "../dom.js";

const box = find("#neighbours");
const runs = find("select", HTMLSelectElement, box);
const link = find("[data-map]", HTMLAnchorElement, box);
const opened = new URLSearchParams(location.search);

async function show() {
  const run = runs.selectedOptions[0];
  const clusters = opened.get("run") === run.value ? `&clusters=${Number(opened.get("clusters")) || ""}` : "";
  const view = `?near-to=${box.dataset.drawing}${clusters}`;
  /** @type {{results: import("./gallery.js").Tile[], problem?: string}} */
  const { results, problem } = await api("GET", run.dataset.api + view).catch((error) => ({ results: [], problem: error.message }));
  if (!run.selected) return;
  const [own, ...others] = results;
  Object.assign(link, { href: run.dataset.page + view, hidden: !own });
  find("[role=status]", HTMLElement, box).textContent = problem ?? `This one is in “${own.cluster_name}”. The nearest come first, by all the run’s features.`;
  const tiles = others.map((tile) =>
    element(
      "a",
      { class: "tile", href: tile.thumbnail && `${box.dataset.pages}${tile.id}/?run=${run.value}${clusters}` },
      element("img", { src: tile.thumbnail, alt: "", loading: "lazy" }),
      element("span", {}, tile.name),
    ),
  );
  find("ul", HTMLElement, box).replaceChildren(...tiles.map((tile) => element("li", {}, tile)));
}

runs.addEventListener("change", show);
show();
