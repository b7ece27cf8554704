/** Turning what was dropped or chosen into named files, sorted by kind. */
import { pageData } from "../dom.js";

/** @typedef {{file: File, name: string}} Named `name` has the folders that the file came in. */

/** @type {{tables: string[], notImages: string[], systemNames: string[]}} */
const rules = pageData("rules");

/**
 * @param {FileList | null} files
 * @returns {Named[]}
 */
export function chosen(files) {
  return [...(files ?? [])].map((file) => ({ file, name: file.webkitRelativePath || file.name }));
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Named[]>}
 */
export async function dropped(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  return entries.length ? (await Promise.all(entries.map(walk))).flat() : chosen(transfer.files);
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Named[]>}
 */
async function walk(entry) {
  if (entry.isFile) {
    // One that cannot be opened goes on as an empty file, so that it is reported by name.
    const unreadable = new File([], entry.name);
    const source = /** @type {FileSystemFileEntry} */ (entry);
    const file = await new Promise((done) => source.file(done, () => done(unreadable)));
    return [{ file, name: entry.fullPath.slice(1) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // A folder is read a hundred entries at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (!entries.length) return found.flat();
    found.push(...(await Promise.all(entries.map(walk))));
  }
}

/**
 * System files are dropped. A text file counts as a table only when it comes alone.
 * @param {Named[]} files
 */
export function sortByKind(files) {
  /** @type {Record<"images" | "archives" | "tables" | "others", Named[]>} */
  const kinds = { images: [], archives: [], tables: [], others: [] };
  const isSystem = (/** @type {string} */ part) => /^(\.|~\$)/.test(part) || rules.systemNames.includes(part);
  // `a.jpg` goes before `a - Copy.jpg`, so that a drawing keeps the name that its table knows.
  const stem = (/** @type {Named} */ { name }) => name.replace(/\.[^./]+$/, "");
  for (const named of files.toSorted((a, b) => (stem(a) < stem(b) ? -1 : 1))) {
    const name = named.name.toLowerCase();
    const extension = name.match(/\.[^./]+$/)?.[0] ?? "";
    if (name.split("/").some(isSystem)) continue;
    if (rules.tables.includes(extension) || (extension === ".txt" && files.length === 1)) kinds.tables.push(named);
    else if (extension === ".zip") kinds.archives.push(named);
    else kinds[rules.notImages.includes(extension) ? "others" : "images"].push(named);
  }
  return kinds;
}

/**
 * One file out of a ZIP, from the place where the server found it.
 * @param {File} archive
 * @param {{name: string, offset: number, length: number}} entry
 * @returns {Promise<Named>}
 */
export async function unpacked(archive, { name, offset, length }) {
  const [HEADER, STORED] = [30, 0];
  const header = new DataView(await archive.slice(offset, offset + HEADER).arrayBuffer());
  const [flags, method, nameLength, extraLength] = [6, 8, 26, 28].map((at) => header.getUint16(at, true));
  if (flags & 1) throw new Error("It is locked with a password.");
  const start = offset + HEADER + nameLength + extraLength;
  const packed = archive.slice(start, start + length).stream();
  const content = method === STORED ? packed : packed.pipeThrough(new DecompressionStream("deflate-raw"));
  return { file: new File([await new Response(content).arrayBuffer()], "table"), name };
}
