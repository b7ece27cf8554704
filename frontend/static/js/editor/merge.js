/** Three-way merging of two versions of an annotation. Where both changed one thing, `mine` wins; an edit beats a deletion. */
/** @import { Content, Mark } from "./types.js" */

/** @type {(one?: Mark, other?: Mark) => boolean} */
const sameMark = (one, other) =>
  one === other ||
  (!!one &&
    !!other &&
    one.item === other.item &&
    one.x === other.x &&
    one.y === other.y &&
    one.width === other.width &&
    one.height === other.height &&
    (one.comment ?? "") === (other.comment ?? ""));

/** @param {Mark[]} marks */
const byId = (marks) => new Map(marks.map((mark) => [mark.id, mark]));

/**
 * @template T
 * @param {Map<string, T>[]} versions the common ancestor, mine and theirs
 * @param {(one?: T, other?: T) => boolean} same
 * @returns {[string, T][]}
 */
function mergeEntries([base, mine, theirs], same) {
  return [...new Set([...mine.keys(), ...theirs.keys()])].flatMap((key) => {
    const [was, my, their] = [base.get(key), mine.get(key), theirs.get(key)];
    const kept = same(my, was) ? their : same(their, was) ? my : (my ?? their);
    return kept === undefined ? [] : [/** @type {[string, T]} */ ([key, kept])];
  });
}

/**
 * @param {Content} base
 * @param {Content} mine
 * @param {Content} theirs
 * @returns {Content}
 */
export function merge(base, mine, theirs) {
  const versions = [base, mine, theirs];
  const merged = {
    status: mine.status,
    marks: mergeEntries(
      versions.map(({ marks }) => byId(marks)),
      sameMark,
    ).map(([, mark]) => mark),
    answers: Object.fromEntries(
      mergeEntries(
        versions.map(({ answers }) => new Map(Object.entries(answers))),
        Object.is,
      ),
    ),
    comment: mine.comment === base.comment ? theirs.comment : mine.comment,
    flagged: mine.flagged === base.flagged ? theirs.flagged : mine.flagged,
  };
  // With nothing to add, I undo neither their submission nor a lead's sending back.
  const defer =
    mine.status === "draft" ||
    mine.status === base.status ||
    (theirs.status === "returned" && base.status !== "returned");
  return defer && sameContent(merged, theirs) ? { ...merged, status: theirs.status } : merged;
}

/**
 * Whatever their status, and the order of their marks.
 * @param {Content} one
 * @param {Content} other
 */
export function sameContent(one, other) {
  const marks = byId(other.marks);
  return (
    one.comment === other.comment &&
    one.flagged === other.flagged &&
    one.marks.length === marks.size &&
    one.marks.every((mark) => sameMark(mark, marks.get(mark.id))) &&
    Object.keys({ ...one.answers, ...other.answers }).every((code) => one.answers[code] === other.answers[code])
  );
}
