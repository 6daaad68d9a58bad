// What the tree knows: the listings read so far, and which names are expanded.
import { call } from "../../lib/api.js";
import { isContainer, lastSegment, segments } from "../../lib/format.js";

const PAGE_SIZE = 100;

const isMount = (child) => child.kind === "catalog";

export class Listings {
  #byName = new Map();
  #expanded = new Set();
  #wanted = "";
  /** The current asset as its listing spells it, which the URL may not. */
  current = "";

  /** `changed` is called after every change, and `read` after a source has answered or failed. */
  constructor(changed, read) {
    Object.assign(this, { changed, read });
  }

  /** Reads a listing's first page, once. */
  async #first(name) {
    if (!this.#byName.has(name)) {
      this.#byName.set(name, { children: [] });
      this.more(name);
    }
    const listing = this.#byName.get(name);
    await listing.pending;
    return listing;
  }

  /** Reads the next page, or the one that failed. */
  more(name) {
    const listing = this.#byName.get(name);
    listing.pending ??= call("CatalogService/ListChildren", { name, pageSize: PAGE_SIZE, pageToken: listing.next })
      .then(({ children = [], nextPageToken: next, partial, origin }) => {
        listing.children.push(...children);
        if (!name) listing.children.sort((one, other) => isMount(other) - isMount(one));
        Object.assign(listing, { next, partial, stale: origin?.stale, error: null });
      })
      .catch((error) => (listing.error = error))
      .finally(() => {
        listing.pending = null;
        this.changed();
        if (name) this.read(name, !listing.error && !listing.stale);
      });
    this.changed();
    return listing.pending;
  }

  toggle(name) {
    if (!this.#expanded.delete(name)) this.#expanded.add(name);
    this.#first(name);
    this.changed();
  }

  /** Expands the way to a name, as far as it exists. */
  async reveal(name, mounts) {
    [this.#wanted, this.current] = [name, ""];
    const path = segments(name);
    const ignoresCase = mounts.get(lastSegment(path[0] ?? ""))?.case !== "sensitive";
    let parent = "";
    await this.#first(parent);
    for (const [depth, segment] of path.entries()) {
      const child = await this.#find(parent, segment, ignoresCase);
      if (this.#wanted !== name) return;
      if (!child) break;
      parent = child.name;
      if (depth === path.length - 1) this.current = parent;
      if (depth < path.length - 1 || isContainer(child)) this.#expanded.add(parent);
    }
    if (this.#expanded.has(parent)) this.#first(parent);
    this.changed();
  }

  async #find(parent, segment, ignoresCase) {
    const listing = await this.#first(parent);
    const wanted = lastSegment(segment);
    const known = listing.pinned ? [...listing.children, listing.pinned] : listing.children;
    const found =
      known.find((child) => lastSegment(child.name) === wanted) ??
      known.find((child) => ignoresCase && lastSegment(child.name).toLowerCase() === wanted.toLowerCase());
    if (found || !listing.next) return found;
    // It may be thousands of pages on, so it is asked for by itself and shown after what is read.
    const name = parent ? `${parent}.${segment}` : segment;
    const { asset } = await call("CatalogService/GetAsset", { name }).catch(() => ({}));
    return asset && (listing.pinned = { name: asset.name, kind: asset.kind });
  }

  /** The visible rows, in order. One without a `child` has a `note` on its parent's listing. */
  *rows(parent = "", level = 1) {
    const listing = this.#byName.get(parent) ?? { children: [], pending: true };
    const { children, pinned, next } = listing;
    const size = next ? -1 : children.length;
    for (const [index, child] of children.entries()) {
      yield* this.#branch(child, { parent, level, position: index + 1, size });
    }
    for (const [id, note, action] of notesOn(listing)) {
      yield { key: JSON.stringify([parent, id]), parent, level, note, action, failed: id === "error" };
    }
    if (pinned && !children.some((child) => child.name === pinned.name)) {
      yield* this.#branch(pinned, { parent, level, size });
    }
  }

  *#branch(child, place) {
    const expanded = this.#expanded.has(child.name);
    // Under no mount any asset may have others below it, which shows once one of them is visited.
    const opens = isContainer(child) || this.#byName.has(child.name);
    yield { key: child.name, child, expanded: opens ? expanded : undefined, ...place };
    if (expanded) yield* this.rows(child.name, place.level + 1);
  }
}

function* notesOn({ children, next, pending, error, partial, stale }) {
  if (pending) yield ["more", "Loading…"];
  else if (error) yield ["error", error.message, "Try again"];
  else if (next) yield ["more", "", "Show more"];
  else if (!children.length && !partial) yield ["more", "Nothing here"];
  if (partial) yield ["partial", "Some names could not be listed"];
  if (stale) yield ["stale", "From before the source failed"];
}
