/** Calls to Limner's own API from a signed-in page. */

export class ApiError extends Error {
  /**
   * @param {number} status 0 when the server could not be reached
   * @param {any} body
   */
  constructor(status, body) {
    super(status ? messageIn(body) || `The server answered with error ${status}.` : "The server cannot be reached.");
    this.status = status;
    this.body = body;
  }
}

/**
 * @param {any} body
 * @returns {string}
 */
function messageIn(body) {
  if (typeof body === "string") return body;
  if (!body || typeof body !== "object") return "";
  return body.detail ?? Object.values(body).map(messageIn).filter(Boolean).join(" ");
}

/** Read afresh each time, since signing in again in another tab changes it. */
export function csrfToken() {
  return document.cookie.match(/(?:^|; )limner_csrf=([^;]*)/)?.[1] ?? "";
}

/**
 * Resolves to the answer's JSON, or rejects with an ApiError.
 * @param {string} method
 * @param {string} url
 * @param {object | FormData} [body]
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function api(method, url, body, options = {}) {
  const json = body !== undefined && !(body instanceof FormData);
  const response = await fetch(url, {
    method,
    headers: { "X-CSRFToken": csrfToken(), ...(json && { "Content-Type": "application/json" }) },
    body: json ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body),
    ...options,
  }).catch(() => {
    throw new ApiError(0, null);
  });
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => null));
  if (response.status === 204) return null;
  return response.json().catch(() => {
    throw new ApiError(0, null);
  });
}
