// Joins the answers for upstream and downstream into the one graph that is drawn.

/** For each direction. The list and its export have the rest. */
export const MOST_DRAWN = 1500;

/**
 * `sides` has a reply of GetImpact under `downstream`, `upstream` or both. A node's `step` is its distance
 * from the root, negative upstream. Edges are [source, target, assumed], by the nodes' `index`.
 */
export function buildGraph(sides, column) {
  const { name } = Object.values(sides)[0];
  const root = { name, step: 0, path: [name], columns: column ? [column] : [], index: 0 };
  const nodes = [root];
  const byName = new Map([[name, root]]);
  for (const [side, reply] of Object.entries(sides)) {
    for (const affected of (reply.affected ?? []).slice(0, MOST_DRAWN)) {
      const known = byName.get(affected.name);
      const node = { ...toNode(affected, side), index: known?.index ?? nodes.length, cyclic: Boolean(known) };
      // What lies on a cycle is on both sides, and is drawn on the nearer one.
      if (known && known.path.length <= node.path.length) known.cyclic = true;
      else byName.set(node.name, (nodes[node.index] = node));
    }
  }
  return { nodes, byName, edges: joinEdges(Object.values(sides), byName) };
}

export function toNode(affected, side) {
  const step = (affected.path.length - 1) * (side === "upstream" ? -1 : 1);
  return { columns: [], ...affected, step };
}

function joinEdges(replies, byName) {
  const edges = new Map();
  for (const reply of replies) {
    const assumed = new Set((reply.affected ?? []).filter((one) => one.assumed).map((one) => one.name));
    for (const { source, target } of reply.edges ?? []) {
      if (!byName.has(source) || !byName.has(target)) continue;
      const ends = [byName.get(source).index, byName.get(target).index];
      if (!edges.has(`${ends}`)) edges.set(`${ends}`, [...ends, assumed.has(source) || assumed.has(target)]);
    }
  }
  return [...edges.values()];
}

/** A node's way from the root, as [source, target] in the direction in which data flows. */
export function pathEdges({ byName }, node) {
  const way = node.path.map((name) => byName.get(name)?.index);
  if (node.step < 0) way.reverse();
  return way.slice(1).map((target, at) => [way[at], target]);
}

export function distance(step) {
  const steps = Math.abs(step);
  return `${steps} ${steps === 1 ? "step" : "steps"} ${step < 0 ? "upstream" : "downstream"}`;
}

export const whyAssumed = (node) => node.note || "no column lineage";
