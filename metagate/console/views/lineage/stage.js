// The graph as something to move about in, by pointer or by keyboard.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Drawing, MOST_LINES, nodeId } from "./drawing.js";
import { useLayout } from "./placing.js";
import { Viewport } from "./viewport.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM = 1.3;
const PAN_PIXELS = 120;

export function Stage({ graph, column, selected, select, recentre }) {
  const layout = useLayout(graph, column ? 64 : 48);
  const [stage, world, viewport, clicked] = [useRef(), useRef(), useRef(), useRef()];
  const place = layout?.places[(selected ?? graph.nodes[0]).index];
  useLayoutEffect(() => {
    viewport.current = layout && new Viewport(stage.current, world.current, layout.bounds);
    viewport.current?.open(place);
    return viewport.current?.followSize();
  }, [layout]);
  useLayoutEffect(() => {
    if (!layout || !selected) return;
    viewport.current.reveal(place);
    const option = document.getElementById(nodeId(selected));
    option.setAttribute("aria-selected", "true");
    return () => option.removeAttribute("aria-selected");
  }, [layout, selected]);

  const zoomIn = () => viewport.current?.zoom(ZOOM);
  const zoomOut = () => viewport.current?.zoom(1 / ZOOM);
  const fit = () => viewport.current?.fit();
  const onClick = ({ target, detail: clicks }) => {
    // The first of two clicks may have moved the graph under the second.
    if (clicks > 1) return clicked.current && recentre(clicked.current);
    clicked.current = graph.nodes[target.closest("[data-index]")?.dataset.index];
    if (!viewport.current?.dragged) select(clicked.current);
  };
  const onKeyDown = (event) => {
    const arrow = ARROWS[event.key];
    const move = () => {
      if (event.shiftKey) viewport.current.pan(-arrow[0] * PAN_PIXELS, -arrow[1] * PAN_PIXELS);
      else select(neighbour(graph, layout, selected ?? graph.nodes[0], arrow));
    };
    const keys = {
      "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit,
      Home: () => select(graph.nodes[0]),
      Enter: () => selected && recentre(selected),
      Escape: () => select(),
    };
    const action = arrow ? move : keys[event.key];
    if (!layout || !action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  return html`
    <section class="card lineage-graph">
      <div class="lineage-tools">
        <${Finder} graph=${graph} selected=${selected} select=${select} />
        <button onClick=${zoomOut} aria-label="Zoom out" title="Zoom out (-)">−</button>
        <button onClick=${zoomIn} aria-label="Zoom in" title="Zoom in (+)">+</button>
        <button onClick=${fit} title="Show all (0)">Fit</button>
      </div>
      <div class="lineage-stage" ref=${stage} tabindex="0" role="listbox" aria-label="Lineage graph"
        aria-busy=${!layout} aria-describedby="lineage-keys" onKeyDown=${onKeyDown}
        aria-activedescendant=${layout && selected ? nodeId(selected) : null} onClick=${onClick}>
        <div class="lineage-world" ref=${world}>
          ${layout && html`<${Drawing} ...${{ graph, layout, column, selected }} />`}
        </div>
        ${!layout && html`<p class="lineage-waiting">Laying out ${plural(graph.nodes.length, "node")}…</p>`}
      </div>
      <${Legend} graph=${graph} layout=${layout} />
    </section>`;
}

/** The nearest node that way. Sideways, one that is joined to this one comes first. */
function neighbour({ nodes, edges }, { places }, from, [right, down]) {
  const here = places[from.index];
  const touching = edges.filter(([source, target]) => source === from.index || target === from.index);
  const joined = new Set(right ? touching.flatMap(([source, target]) => [source, target]) : []);
  let [best, least] = [from, Infinity];
  for (const node of nodes) {
    const [x, y] = [places[node.index].x - here.x, places[node.index].y - here.y];
    const [ahead, aside] = [x * right + y * down, Math.abs(x * down + y * right)];
    const cost = ahead + aside * (right ? 1 : 100) + (joined.has(node.index) ? 0 : 1e9);
    if (ahead > 1 && cost < least) [best, least] = [node, cost];
  }
  return best;
}

function Finder({ graph, selected, select }) {
  const [text, setText] = useState("");
  const matching = (typed) => {
    const words = typed.trim().toLowerCase();
    return words ? graph.nodes.filter((node) => node.name.toLowerCase().includes(words)) : [];
  };
  const matches = useMemo(() => matching(text), [graph, text]);
  const at = matches.indexOf(selected);
  const onInput = ({ target: { value } }) => {
    setText(value);
    select(matching(value)[0]);
  };
  const onKeyDown = ({ key, shiftKey }) => {
    if (key !== "Enter" || !matches.length) return;
    select(matches.at(shiftKey ? Math.max(at, 0) - 1 : (at + 1) % matches.length));
  };
  const found = at < 0 ? `${count(matches.length)} found` : `${count(at + 1)} of ${count(matches.length)}`;
  return html`
    <input type="search" aria-label="Find a node" placeholder="Find a node" title="Enter goes to the next"
      value=${text} onInput=${onInput} onKeyDown=${onKeyDown} />
    <span class="muted" role="status">${text.trim() && found}</span>`;
}

const Legend = ({ graph: { nodes, edges }, layout }) => html`
  <footer class="lineage-legend">
    <span>${plural(nodes.length, "node")}, ${plural(edges.length, "edge")}</span>
    ${nodes.some((node) => node.assumed) && html`<span><i /> assumed: no column lineage</span>`}
    ${(edges.length > MOST_LINES || layout?.bands.length > 0) &&
      html`<span>Not every edge is drawn. Select a node to see all of its own.</span>`}
    ${layout?.plain && html`<span>The layout did not finish, so nodes are placed by distance alone.</span>`}
    <span id="lineage-keys">
      Arrows select · Shift and arrows pan · + and − zoom · 0 fits · Enter recentres · Esc clears
    </span>
  </footer>`;
