/** Puts the editor together. */
/** @import { Item } from "./types.js" */
import { find, pageData } from "../dom.js";
import { countWorkingTime } from "./clock.js";
import { showControls } from "./controls.js";
import { Crosshair } from "./crosshair.js";
import { Disputes } from "./disputes.js";
import { Flow } from "./flow.js";
import { showItems } from "./items.js";
import { listenToKeys } from "./keys.js";
import { MarkList } from "./marks.js";
import { openDialog, say } from "./messages.js";
import { Outbox } from "./outbox.js";
import { showHistory, showOwnDrawings } from "./past.js";
import { Picture } from "./picture.js";
import { Pointer } from "./pointer.js";
import { Questions } from "./questions.js";
import { Queue } from "./queue.js";
import { showRaters } from "./raters.js";
import { showSaving } from "./saving.js";
import { Stage } from "./stage.js";
import { Store } from "./store.js";

const ZOOM_STEP = Math.SQRT2;

const { user, urls, items, sheet, asked, adjudicating } = pageData("editor-data");
const outbox = new Outbox(user);
const store = new Store(items, outbox);
const stage = new Stage(find("#stage"), store);
const { viewport } = stage;
const picture = new Picture(find("#picture"), viewport);
const source = adjudicating ? new Disputes(urls, outbox) : new Queue(urls, outbox);
const flow = new Flow(store, outbox, source, picture);
const [pointer, crosshair] = [new Pointer(stage), new Crosshair(stage)];
const [marks, questions] = [new MarkList(stage), new Questions(store)];

/** @param {Item} item */
function choose(item) {
  if (store.questions.includes(item)) return questions.focus(item);
  store.choose(item);
  stage.element.focus();
}

/** @type {Record<string, () => unknown>} Named by `data-command` on buttons, and by the keys. */
const commands = {
  submit: () => flow.submit(),
  nothing: () => store.content.marks.length || flow.submit(true),
  skip: () => flow.skip(),
  back: () => flow.back(),
  flag: () => {
    store.edit({ flagged: !store.content.flagged });
    say(store.content.flagged ? "Flagged for the lead. Say why in the comment, then submit or skip." : "");
  },
  undo: () => store.undo(),
  redo: () => store.redo(),
  select: () => store.choose(null),
  remove: () => store.removeSelected(),
  nextMark: () => marks.step(1),
  previousMark: () => marks.step(-1),
  hide: () => store.toggleHidden(),
  zoomIn: () => viewport.zoom(ZOOM_STEP, crosshair.focus),
  zoomOut: () => viewport.zoom(1 / ZOOM_STEP, crosshair.focus),
  fit: () => viewport.fit(),
  rotate: () => viewport.rotate(),
  boost: () => {
    picture.toggleBoost();
    store.changed();
  },
  reverse: () => {
    find("#reverse img", HTMLImageElement).src = store.sheet?.drawing.back_image ?? "";
    return openDialog("#reverse");
  },
  search: () => find("#search").focus(),
  comment: () => find(store.selected && store.picked ? "#mark-comment" : "#comment").focus(),
  history: () => showHistory(flow),
  drawings: () => showOwnDrawings(flow, `${urls.api}annotations/`),
  help: () => openDialog("#keys"),
};

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  // After a click, the keys are for the drawing again: Enter submits, and a digit chooses an item.
  if (
    event.detail &&
    event
      .composedPath()
      .some((node) => node instanceof Element && node.matches(".editor :is(button, summary, input[type=radio])"))
  )
    stage.element.focus();
  const command = target.closest("[data-command]")?.getAttribute("data-command");
  if (command) commands[command]();
});

let inView = store.sheet;
store.watch(() => {
  if (inView === store.sheet) return;
  inView = store.sheet;
  // A gesture that began on one drawing must not end on the next.
  pointer.cancel();
  crosshair.cancel();
  stage.element.focus();
});

listenToKeys(commands, pointer, crosshair, choose);
showItems(store, choose);
showControls(flow);
showSaving(store, outbox, urls.signIn);
countWorkingTime(store);
if (adjudicating) {
  showRaters(flow);
  flow.open(sheet.drawing.id);
} else {
  if (store.markItems.length === 1) store.choose(store.markItems[0]);
  flow.start(sheet, asked);
}
