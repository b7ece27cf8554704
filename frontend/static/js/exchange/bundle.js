/** Many small files as one upload, with their folders: a form holds only 100 files, and drops their paths. */

const IMAGE = /\.(jpe?g|png|tiff?|webp|bmp|gif|pdf|hei[cf])$/i;
const MOST_FILES = 0xffff;
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

/**
 * The files themselves if they are few and loose, else an uncompressed ZIP. Images are left behind.
 * @param {File[]} chosen
 * @returns {Promise<File[]>}
 */
export async function bundle(chosen) {
  const files = chosen.filter((file) => !IMAGE.test(file.name));
  if (!files.length) throw new Error("There are no annotation files in this. Images go to the import of drawings.");
  if (files.length <= 50 && !files[0].webkitRelativePath) return files;
  if (files.length >= MOST_FILES) throw new Error("There are too many files. Upload a ZIP of the folder instead.");
  const entries = [];
  const directory = [];
  let offset = 0;
  for (const file of files) {
    // The chosen folder's own name says nothing about the drawings, unless it is YOLO's.
    const path = file.webkitRelativePath.replace(/^(?!labels\/)[^/]*\//, "") || file.name;
    const name = new TextEncoder().encode(path);
    const data = new Uint8Array(await file.arrayBuffer());
    const crc = ~data.reduce((sum, byte) => CRC_TABLE[(sum ^ byte) & 255] ^ (sum >>> 8), -1);
    // Version, UTF-8 names, no compression, time, date, checksum, both sizes, the name's length, no extra field.
    const facts = words(20, 0x800, 0, 0, 33, ...long(crc), ...long(data.length), ...long(data.length), name.length, 0);
    entries.push(words(...long(0x04034b50)), facts, name, data);
    directory.push(words(...long(0x02014b50), 20), facts, words(0, 0, 0, 0, 0, ...long(offset)), name);
    offset += 4 + facts.length + name.length + data.length;
  }
  const listing = new Blob(directory);
  const end = words(...long(0x06054b50), 0, 0, files.length, files.length, ...long(listing.size), ...long(offset), 0);
  return [new File([...entries, listing, end], "annotations.zip")];
}

/** @param {number} value */
function long(value) {
  return [value & 0xffff, value >>> 16];
}

/** @param {...number} values */
function words(...values) {
  return Uint8Array.from(values.flatMap((value) => [value & 255, value >>> 8]));
}
