// The nodes and edges of a graph that has been laid out.
import { useMemo } from "preact/hooks";
import { count, lastSegment, segments } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { distance, pathEdges, whyAssumed } from "./graph.js";
import { NODE_WIDTH } from "./grid.js";

/** More lines than this hide one another, and make a drag stutter. */
export const MOST_LINES = 1500;

export const nodeId = (node) => `lineage-node-${node.index}`;

/** A selection is drawn over the rest, which therefore stays as it was rendered. */
export function Drawing({ graph, layout, column, selected }) {
  const whole = useMemo(() => {
    const lines = [...graph.edges.keys()];
    const shown = lines.length > MOST_LINES ? among(graph, graph.nodes.flatMap(lastStep(graph))) : lines;
    return html`
      <div class="lineage-whole">
        ${layout.bands.map(({ step, size, ...box }) => html`
          <div class="lineage-band" style=${pixels(box)} aria-hidden="true">
            <span>${distance(step)} · ${count(size)}</span>
          </div>`)}
        <${Lines} graph=${graph} layout=${layout} shown=${shown} tone=${layout.bands.length ? "faint" : ""} />
        ${graph.nodes.map((node) => html`
          <${Node} node=${node} layout=${layout} column=${column} id=${nodeId(node)} role="option" />`)}
      </div>`;
  }, [graph, layout, column]);
  return html`${whole}${selected && html`<${Highlight} ...${{ graph, layout, column, selected }} />`}`;
}

function Highlight({ graph, layout, column, selected }) {
  const own = [...graph.edges.keys()].filter((at) => graph.edges[at].slice(0, 2).includes(selected.index));
  const onPath = selected.path.map((name) => graph.byName.get(name)).filter(Boolean);
  return html`
    <div class="lineage-highlight" aria-hidden="true">
      <${Lines} graph=${graph} layout=${layout} shown=${own} tone=${own.length > 50 ? "faint" : "near"} />
      <${Lines} graph=${graph} layout=${layout} shown=${among(graph, pathEdges(graph, selected))} tone="way" />
      ${onPath.map((node) => html`
        <${Node} node=${node} layout=${layout} column=${column} mark=${node === selected ? "selected" : ""} />`)}
    </div>`;
}

const lastStep = (graph) => (node) => pathEdges(graph, { ...node, path: node.path.slice(-2) });

function among(graph, pairs) {
  const wanted = new Set(pairs.map(String));
  return [...graph.edges.keys()].filter((at) => wanted.has(`${graph.edges[at].slice(0, 2)}`));
}

const pixels = (box) => Object.fromEntries(Object.entries(box).map(([side, size]) => [side, `${size}px`]));

function Node({ node, layout: { places, nodeHeight: height }, column, mark = "", ...attributes }) {
  const { x, y } = places[node.index];
  const reached = node.assumed ? `assumed: ${whyAssumed(node)}` : node.columns.join(", ") || "as a whole";
  const looks = [mark, node.step ? "" : "root", node.assumed ? "assumed" : ""].join(" ");
  const within = [node.kind, segments(node.name).slice(0, -1).join(".")].filter(Boolean).join(" · ");
  const label = [node.name, node.step && distance(node.step), node.owner, column && reached].filter(Boolean);
  return html`
    <div class="lineage-node ${looks}" data-index=${node.index} data-kind=${node.kind} title=${label.join("\n")}
      aria-label=${label.join(", ")} ...${attributes}
      style=${pixels({ left: x - NODE_WIDTH / 2, top: y - height / 2, width: NODE_WIDTH, height })}>
      <strong>${lastSegment(node.name)}</strong>
      <small>${within}</small>
      ${column && html`<small class=${node.columns.length && !node.assumed ? "columns" : "why"}>${reached}</small>`}
    </div>`;
}

/** `shown` are positions in `graph.edges`. */
function Lines({ graph, layout, shown, tone }) {
  const lines = shown.map((at) => {
    const [source, target, assumed] = graph.edges[at];
    const shape = curve(layout.places[source], layout.places[target], layout.bends[at], layout.nodeHeight);
    return html`<path class=${assumed ? "assumed" : null} d=${shape} />`;
  });
  return html`<svg class="lineage-lines ${tone}" aria-hidden="true">${lines}</svg>`;
}

/** Leaves on the right and arrives on the left with an arrowhead, so one that runs back makes a loop. */
function curve(source, target, bends = [], nodeHeight) {
  const from = { x: source.x + NODE_WIDTH / 2, y: source.y };
  const to = { x: target.x - NODE_WIDTH / 2 - 1, y: target.y };
  const head = `M${to.x - 5},${to.y - 4}l5,4M${to.x - 5},${to.y + 4}l5,-4`;
  if (to.x < from.x) {
    const under = Math.max(from.y, to.y) + nodeHeight / 2 + 6;
    const out = `C${from.x + 22},${from.y} ${from.x + 22},${under} ${from.x},${under}`;
    return `M${from.x},${from.y}${out}H${to.x}C${to.x - 26},${under} ${to.x - 26},${to.y} ${to.x},${to.y}${head}`;
  }
  // Every other bend is beside a rank of nodes, which the line passes on the level.
  const passes = bends.filter((_, at) => at % 2);
  const stops = [from, ...passes.flatMap(({ x, y }) => [-1, 1].map((side) => ({ x: x + (side * NODE_WIDTH) / 2, y })))];
  const parts = [...stops.slice(1), { x: to.x - 6, y: to.y }].map(({ x, y }, at) => {
    const middle = (stops[at].x + x) / 2;
    return `C${middle},${stops[at].y} ${middle},${y} ${x},${y}`;
  });
  return `M${from.x},${from.y}${parts.join("")}h6${head}`;
}
