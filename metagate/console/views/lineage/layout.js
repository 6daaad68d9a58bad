// The worker that runs dagre. Its time grows with the edges and the ranks that each spans, so it sees all of
// them only in a small graph.
import { Graph, layout } from "../../vendor/dagre.js";
import { gridLayout, mostRows, NODE_GAP, NODE_WIDTH, STEP_GAP } from "./grid.js";

const SMALL = { nodes: 80, edges: 160 };

onmessage = ({ data }) => postMessage(arrange(data));

function arrange(shape) {
  const { steps, edges, nodeHeight } = shape;
  const small = steps.length <= SMALL.nodes && edges.length <= SMALL.edges;
  const given = small ? edges.filter(([source, target]) => source !== target) : skeleton(shape);
  const ranker = small ? "network-simplex" : rankByStep(steps);
  const graph = new Graph().setGraph({ rankdir: "LR", ranker, ranksep: STEP_GAP, nodesep: NODE_GAP });
  steps.forEach((_, node) => graph.setNode(`${node}`, { width: NODE_WIDTH, height: nodeHeight }));
  for (const [source, target] of given) graph.setEdge(`${source}`, `${target}`, {});
  // The first order of a tree already has no crossings.
  layout(graph, { disableOptimalOrderHeuristic: !small });

  const places = steps.map((_, node) => graph.node(`${node}`)).map(({ x, y }) => ({ x, y }));
  if (graph.graph().height > 1.5 * mostRows(steps.length) * (nodeHeight + NODE_GAP)) {
    return gridLayout(shape, (node) => places[node].y);
  }
  const bends = edges.map(([source, target]) => graph.edge(`${source}`, `${target}`)?.points.slice(1, -1));
  return { places, bends, bands: [] };
}

/** One edge for each node, to a neighbour that is a step nearer to the root. */
function skeleton({ steps, edges }) {
  const chosen = new Map();
  for (const [source, target] of edges) {
    const outer = steps[target] > 0 ? target : source;
    if (steps[target] - steps[source] === 1 && !chosen.has(outer)) chosen.set(outer, [source, target]);
  }
  return [...chosen.values()];
}

/** dagre keeps every other rank for the labels of edges, and adds a root of its own before all. */
function rankByStep(steps) {
  const first = Math.min(...steps);
  return (graph) => {
    for (const node of graph.nodes()) {
      graph.node(node).rank = node in steps ? 2 * (steps[node] - first) + 1 : 0;
    }
  };
}
