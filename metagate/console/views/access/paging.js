// Listings that come a page at a time.
import { useState } from "preact/hooks";
import { call, useLoad } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { Failure } from "../../lib/parts.js";

// A page may be empty and still not be the last. This bounds how far one click reads on.
const MOST_CALLS = 20;

/**
 * `data` is the replies so far. It reads on until one is `enough`, and so does `more`.
 * `bodyOf` is called once for a listing, since a page's token holds only with the same conditions.
 */
export function usePages(method, filters, enough, bodyOf = () => filters) {
  async function read(body, pageToken, signal) {
    const replies = [];
    do {
      replies.push(await call(method, { ...body, pageToken }, signal));
      pageToken = replies.at(-1).nextPageToken;
    } while (pageToken && !enough(replies.at(-1)) && replies.length < MOST_CALLS);
    return replies;
  }
  const first = useLoad(JSON.stringify(filters), async (signal) => {
    const body = bodyOf();
    return { body, replies: await read(body, undefined, signal) };
  });
  const [later, setLater] = useState({});
  const { replies = [], busy, error } = later.after === first.data ? later : {};
  const data = first.data && [...first.data.replies, ...replies];
  const token = data?.at(-1).nextPageToken;
  async function more() {
    if (busy) return;
    const kept = { after: first.data, replies };
    setLater({ ...kept, busy: true });
    const outcome = await read(first.data.body, token)
      .then((next) => ({ replies: [...replies, ...next] }), (error) => ({ error }));
    setLater((now) => (now.after === kept.after ? { ...kept, ...outcome } : now));
  }
  return { ...first, data, next: token && { more, busy, error } };
}

export function More({ next, children }) {
  if (!next) return null;
  if (next.error) return html`<${Failure} error=${next.error} retry=${next.more} />`;
  return html`<button class="further" onClick=${next.more}>${next.busy ? "Loading…" : children}</button>`;
}
