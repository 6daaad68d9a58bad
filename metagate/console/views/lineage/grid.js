// Places nodes in columns by their step: for what dagre makes too tall, and for when it fails.

export const NODE_WIDTH = 176;
export const STEP_GAP = 40;
export const NODE_GAP = 14;
const BAND_GAP = 140;

/** Keeps a large graph about as wide as a screen is for its height. */
export const mostRows = (nodes) => Math.max(16, Math.ceil(Math.sqrt(nodes * 3)));

/**
 * `order` ranks the nodes within a step. Gives the `places` of their centres, and a band for each step,
 * which shows that the columns of a wrapped one belong together.
 */
export function gridLayout({ steps, nodeHeight }, order = (node) => node) {
  const levels = [...Map.groupBy(steps.keys(), (node) => steps[node])].sort(([a], [b]) => a - b);
  const [across, down] = [NODE_WIDTH + 2 * NODE_GAP, nodeHeight + NODE_GAP];
  const [places, bands] = [[], []];
  let left = 0;
  for (const [step, nodes] of levels) {
    const columns = Math.ceil(nodes.length / mostRows(steps.length));
    const rows = Math.ceil(nodes.length / columns);
    const [width, height] = [columns * across, rows * down];
    nodes.sort((a, b) => order(a) - order(b));
    nodes.forEach((node, at) => {
      const [row, column] = [Math.floor(at / columns), at % columns];
      places[node] = { x: left + (column + 0.5) * across, y: (row + 0.5) * down - height / 2 };
    });
    if (step) bands.push({ step, size: nodes.length, left, top: -height / 2, width, height });
    left += width + BAND_GAP;
  }
  return { places, bands, bends: [] };
}
