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
        <${Lines} graph=${graph} layout=${layout} shown=${shown} tone=${layout.bands.length ? "faint" : ""} />
        ${layout.bands.map(({ step, size, ...box }) => html`
          <div class="lineage-band" style=${pixels(box)} aria-hidden="true">
            <span><b>${count(size)}</b> <span>at ${distance(step)}</span></span>
          </div>`)}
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
      <${Lines} graph=${graph} layout=${layout} shown=${own} tone=${own.length > 30 ? "many" : "near"} />
      <${Lines} ...${{ graph, layout }} shown=${among(graph, pathEdges(graph, selected))} tone="way" />
      ${onPath.map((node) => html`
        <${Node} ...${{ node, layout, column }} mark=${node === selected ? "selected" : ""} />`)}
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
  const reached = node.assumed ? whyAssumed(node) : node.columns.join(", ") || "as a whole";
  const looks = [mark, node.step ? "" : "root", node.assumed ? "assumed" : ""].join(" ");
  const within = [node.kind, segments(node.name).slice(0, -1).join(".")].filter(Boolean).join(" · ");
  const facts = [node.step && distance(node.step), node.owner, node.assumed && "assumed", column && reached];
  const label = [node.name, ...facts.filter(Boolean)];
  return html`
    <div class="lineage-node ${looks}" data-index=${node.index} data-kind=${node.kind} title=${label.join("\n")}
      aria-label=${label.join(", ")} ...${attributes}
      style=${pixels({ left: x - NODE_WIDTH / 2, top: y - height / 2, width: NODE_WIDTH, height })}>
      <strong>${lastSegment(node.name)}</strong>
      <small>${within}</small>
      ${column &&
        html`<small class=${node.columns.length && !node.assumed ? "columns" : "why"}>${reached}</small>`}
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
  if (to.x > from.x) return `M${from.x},${from.y}${through(from, bends, to)}${head}`;
  const under = nodeHeight / 2 + 7;
  const start = { x: from.x - NODE_WIDTH, y: from.y + under };
  const end = { x: to.x + NODE_WIDTH, y: to.y + under };
  const between = end.x < start.x ? `H${start.x}${through(start, bends, end)}` : `L${end.x},${end.y}`;
  const [out, back] = [`c22,0 22,${under} 0,${under}`, `H${to.x}c-26,0 -26,${-under} 0,${-under}`];
  return `M${from.x},${from.y}${out}${between}${back}${head}`;
}

/** Every other bend of dagre's is beside a rank of nodes, which the line passes on the level. */
function through(from, bends, to) {
  const half = (Math.sign(to.x - from.x) * NODE_WIDTH) / 2;
  const passes = bends.filter((_, at) => at % 2).flatMap(({ x, y }) => [{ x: x - half, y }, { x: x + half, y }]);
  const stops = [from, ...passes, to];
  const parts = stops.slice(1).map(({ x, y }, at) => {
    const middle = (stops[at].x + x) / 2;
    return `C${middle},${stops[at].y} ${middle},${y} ${x},${y}`;
  });
  return parts.join("");
}
