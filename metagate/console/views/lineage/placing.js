// Has a graph laid out off the page's thread, within a bounded time.
import { useEffect, useState } from "preact/hooks";
import { gridLayout, NODE_WIDTH } from "./grid.js";

const PATIENCE_MS = 10_000;
const MARGIN = 36;

/** Gives nothing until the layout is ready. A `plain` one was made without dagre. */
export function useLayout(graph, nodeHeight) {
  const [state, setState] = useState({});
  useEffect(() => {
    const shape = { steps: graph.nodes.map((node) => node.step), edges: graph.edges, nodeHeight };
    const worker = new Worker(new URL("layout.js", import.meta.url), { type: "module" });
    const stop = () => {
      clearTimeout(timer);
      worker.terminate();
    };
    const finish = (layout) => {
      stop();
      setState({ graph, layout: { ...layout, nodeHeight, bounds: boundsOf(layout.places, nodeHeight) } });
    };
    const giveUp = () => finish({ ...gridLayout(shape), plain: true });
    const timer = setTimeout(giveUp, PATIENCE_MS);
    worker.onmessage = ({ data }) => finish(data);
    worker.onerror = (event) => {
      event.preventDefault();
      giveUp();
    };
    worker.postMessage(shape);
    return stop;
  }, [graph, nodeHeight]);
  return state.graph === graph ? state.layout : undefined;
}

function boundsOf(places, nodeHeight) {
  const [xs, ys] = [places.map(({ x }) => x), places.map(({ y }) => y)];
  const [aside, above] = [NODE_WIDTH / 2 + MARGIN, nodeHeight / 2 + MARGIN];
  const [left, top] = [Math.min(...xs) - aside, Math.min(...ys) - above];
  return { left, top, width: Math.max(...xs) + aside - left, height: Math.max(...ys) + above - top };
}
