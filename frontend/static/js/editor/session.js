/** API calls made only as the person who opened the page, even if someone else has since signed in from another tab. */
import { api, ApiError, csrfToken } from "../api.js";
import { pageData } from "../dom.js";

const { user, urls } = pageData("editor-data");
// Every sign-in changes the CSRF token, so an unchanged token means an unchanged person.
let token = csrfToken();

async function confirmUser() {
  const seen = csrfToken();
  if ((await api("GET", urls.user)).user !== user) throw new ApiError(401, { detail: "You are signed out." });
  token = seen;
}

/**
 * As `api`. Being signed out, or signed in as someone else, is always status 401.
 * @param {string} method
 * @param {string} url
 * @param {object} [body]
 * @param {boolean} [outlivePage]
 * @returns {Promise<any>}
 */
export async function call(method, url, body, outlivePage = false) {
  if (csrfToken() !== token) await confirmUser();
  const headers = { "X-CSRFToken": token, "Content-Type": "application/json" };
  try {
    return await api(method, url, body, { headers, keepalive: outlivePage, signal: AbortSignal.timeout(20_000) });
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 403)) throw error;
    await confirmUser();
    // Only the token was out of date.
    if (token !== headers["X-CSRFToken"]) return call(method, url, body, outlivePage);
    throw error;
  }
}
