/** Where unsaved work is kept in the browser's storage. */

/** @param {string} [user] Without one, it is the prefix of everyone's work. */
export const keptPrefix = (user) => `limner-unsaved ${user ? `${user} ` : ""}`;

/** @type {(storage: Storage, user?: string) => string[]} */
export const keptKeys = (storage, user) => Object.keys(storage).filter((key) => key.startsWith(keptPrefix(user)));
