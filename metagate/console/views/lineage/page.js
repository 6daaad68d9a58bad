// Lineage: `#/lineage?name=&column=&direction=&depth=&selected=&list=&owner=`.
import { useEffect, useMemo, useRef } from "preact/hooks";
import { call, useCall, useLoad } from "../../lib/api.js";
import { count } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Banner, Loaded, Tabs, useTitle } from "../../lib/parts.js";
import { go, href } from "../../lib/router.js";
import { Chooser } from "./chooser.js";
import { Controls } from "./controls.js";
import { buildGraph, MOST_DRAWN, toNode } from "./graph.js";
import { ImpactList } from "./impact.js";
import { Selection } from "./selection.js";
import { Stage } from "./stage.js";

const SIDES = { downstream: "Downstream", upstream: "Upstream" };
const MOST_STEPS = 100;

export function Lineage({ query }) {
  const name = query.get("name");
  useTitle(name ? `Lineage of ${name}` : "Lineage");
  return html`<${name ? Explorer : Chooser} query=${query} />`;
}

function Explorer({ query }) {
  const state = Object.fromEntries(query);
  const { name, column = "" } = state;
  const direction = Object.hasOwn(SIDES, state.direction) ? state.direction : "";
  const depth = Math.min(Math.max(parseInt(state.depth) || 0, 0), MOST_STEPS);
  const asset = useCall("CatalogService/GetAsset", { name });
  const impact = useLoad(JSON.stringify([name, column, direction, depth]), async (signal) => {
    const ask = async (side) => {
      const body = { name, column, upstream: side === "upstream", maxDepth: depth, withEdges: true };
      return [side, await call("LineageService/GetImpact", body, signal)];
    };
    return Object.fromEntries(await Promise.all((direction ? [direction] : Object.keys(SIDES)).map(ask)));
  });
  const change = (values, options) => go("lineage", { ...state, ...values }, options);
  // Recentring replaces the graph, and a keyboard should be able to go on in the new one.
  const recentred = useRef(false);
  useEffect(() => {
    if (impact.loading) return;
    if (recentred.current) document.querySelector(".lineage-stage")?.focus({ preventScroll: true });
    recentred.current = false;
  }, [impact.data, impact.error]);
  function recentre({ name, columns, step }) {
    if (step === 0) return;
    recentred.current = true;
    change({ name, column: columns.length === 1 ? columns[0] : "", selected: "", owner: "" });
  }
  return html`
    <div class="lineage">
      <header class="lineage-head">
        <div>
          <p class="row muted">
            <span>Lineage</span><span>·</span><a href=${href("asset", { name })}>Open the asset</a>
            <span>·</span><a href=${href("lineage")}>Choose another</a>
          </p>
          <h1>${name}</h1>
        </div>
        <${Controls} ...${{ asset, column, direction, depth, change }} />
      </header>
      <${Loaded} of=${impact}>
        ${(sides) => html`<${Answer} asset=${asset.data?.asset} ...${{ sides, state, change, recentre }} />`}
      <//>
    </div>`;
}

function Answer({ sides, asset, state, change, recentre }) {
  const { column = "", owner, selected: selectedName } = state;
  const graph = useMemo(() => buildGraph(sides, column), [sides]);
  const drawn = graph.byName.get(selectedName);
  const selected =
    drawn?.step === 0 ? { ...drawn, ...ownership(asset) } : drawn ?? undrawn(sides, selectedName);
  const side = Object.hasOwn(sides, state.list) ? state.list : Object.keys(sides)[0];
  const link = (values) => href("lineage", { ...state, ...values });
  const select = (node) => change({ selected: node?.name }, { replace: true });
  const tabs = Object.entries(sides).map(([key, { affected = [], truncated }]) => [
    `${SIDES[key]} ${count(affected.length)}${truncated ? "+" : ""}`, link({ list: key }), key === side,
  ]);
  const notes = caveats(sides);
  return html`
    ${notes.length > 0 && html`<${Banner}>${notes.map((note) => html`<p>${note}</p>`)}<//>`}
    <div class="lineage-body">
      <${Stage} graph=${graph} column=${column} selected=${drawn} select=${select} recentre=${recentre} />
      <div class="lineage-side">
        <${ImpactList} key=${side} reply=${sides[side]} selected=${selectedName}
          tabs=${html`<${Tabs} label="Direction of the list" links=${tabs} />`}
          ...${{ side, column, owner, select, change }} />
        ${selected && html`<${Selection} node=${selected} ...${{ link, select, recentre }} />`}
      </div>
    </div>`;
}

/** An impact tells the owner of everything but the asset that was asked about. */
function ownership(asset) {
  if (!asset) return { owner: "Not known" };
  const { kind, owner, declaredOwner, inheritedOwner, inheritedFrom } = asset;
  return { kind, owner: owner ?? declaredOwner ?? inheritedOwner, inheritedFrom };
}

function undrawn(sides, name) {
  for (const [side, { affected = [] }] of Object.entries(sides)) {
    const found = affected.find((one) => one.name === name);
    if (found) return toNode(found, side);
  }
}

/** A warning that both directions give is shown once. */
function caveats(sides) {
  const sidesOf = new Map();
  for (const [side, { warnings = [], affected = [] }] of Object.entries(sides)) {
    const cut = `the graph has only the nearest ${count(MOST_DRAWN)} of the ${count(affected.length)} listed`;
    for (const text of affected.length > MOST_DRAWN ? [...warnings, cut] : warnings) {
      sidesOf.set(text, [...(sidesOf.get(text) ?? []), side]);
    }
  }
  return [...sidesOf].map(([text, [side, other]]) => `${other ? "Both ways" : SIDES[side]}, ${text}.`);
}
