// Every view is `#/VIEW?key=value`, so it has a URL and the server needs no routes for it.
import { useLayoutEffect, useState } from "preact/hooks";

/** Empty values are left out, and a list repeats its key. */
export function href(view, values = {}) {
  const pairs = Object.entries(values).flatMap(([key, some]) => [some].flat().map((one) => [key, one]));
  const query = String(new URLSearchParams(pairs.filter(([, value]) => value)));
  return `#/${view}${query && `?${query}`}`;
}

/** `replace` is for changes that are not worth a step of the Back button, such as each key typed. */
export function go(view, values = {}, { replace = false } = {}) {
  location[replace ? "replace" : "assign"](href(view, values));
}

export function currentRoute() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view, query: new URLSearchParams(query) };
}

export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const follow = () => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
