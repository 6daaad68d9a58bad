// Pan and zoom. It moves one element directly, so that no node is rendered again for a drag.
import { NODE_WIDTH } from "./grid.js";

const LEGIBLE = 0.6;
const READABLE = 0.85;
const LARGEST = 2;
const DRAG_PIXELS = 4;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Viewport {
  /** Whether the last press moved the graph, and so was no click. */
  dragged = false;
  #view = { x: 0, y: 0, scale: 1 };
  #pointers = new Map();

  constructor(stage, world, bounds) {
    Object.assign(this, { stage, world, bounds });
    stage.onwheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-clamp(pixels * (event.ctrlKey ? 5 : 1), -150, 150) / 500), this.#point(event));
    };
    stage.onpointerdown = (event) => {
      this.dragged = false;
      if (event.button === 0) this.#pointers.set(event.pointerId, this.#point(event));
    };
    stage.onpointermove = (event) => this.#drag(event);
    stage.onpointerup = stage.onpointerleave = (event) => this.#pointers.delete(event.pointerId);
  }

  /** Keeps what is in the middle there when the stage is resized. Gives the function that ends this. */
  followSize() {
    let { clientWidth: width, clientHeight: height } = this.stage;
    const observer = new ResizeObserver(() => {
      const { clientWidth, clientHeight } = this.stage;
      this.pan((clientWidth - width) / 2, (clientHeight - height) / 2);
      [width, height] = [clientWidth, clientHeight];
    });
    observer.observe(this.stage);
    return () => observer.disconnect();
  }

  pan(x, y) {
    this.#show({ ...this.#view, x: this.#view.x + x, y: this.#view.y + y });
  }

  zoom(factor, about = { x: this.stage.clientWidth / 2, y: this.stage.clientHeight / 2 }) {
    const { x, y, scale } = this.#view;
    const by = clamp(scale * factor, this.#fitting() / 2, LARGEST) / scale;
    this.#show({ x: about.x - (about.x - x) * by, y: about.y - (about.y - y) * by, scale: scale * by });
  }

  fit() {
    this.#centre({ x: 0, y: 0 }, this.#fitting());
  }

  /** All of the graph if that can be read, or else what is around this place. */
  open(place) {
    this.#centre(place, this.#fitting() < LEGIBLE ? READABLE : this.#fitting());
  }

  /** Moves only if the node at this place cannot be read where it is. */
  reveal(place) {
    const { x, y, scale } = this.#view;
    const within = (at, size, margin) => at > margin * scale && at < size - margin * scale;
    const seen =
      within(x + place.x * scale, this.stage.clientWidth, NODE_WIDTH / 2) &&
      within(y + place.y * scale, this.stage.clientHeight, 40);
    if (!seen || scale < LEGIBLE) this.#centre(place, Math.max(scale, READABLE));
  }

  #fitting() {
    const { stage, bounds } = this;
    return Math.min(1, stage.clientWidth / bounds.width, stage.clientHeight / bounds.height);
  }

  /** As near to the middle as leaves no room unused beyond the graph's edge. */
  #centre(place, scale) {
    const offset = (at, start, length, room) => {
      const spare = room - length * scale;
      return (spare > 0 ? spare / 2 : clamp(room / 2 - (at - start) * scale, spare, 0)) - start * scale;
    };
    const { left, top, width, height } = this.bounds;
    const x = offset(place.x, left, width, this.stage.clientWidth);
    this.#show({ x, y: offset(place.y, top, height, this.stage.clientHeight), scale });
  }

  #drag(event) {
    const [last, now] = [this.#pointers.get(event.pointerId), this.#point(event)];
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    if (!last || (!this.dragged && apart(last, now) < DRAG_PIXELS)) return;
    this.dragged = true;
    this.stage.setPointerCapture(event.pointerId);
    const otherFinger = [...this.#pointers.values()].find((point) => point !== last);
    if (otherFinger) this.zoom(apart(now, otherFinger) / (apart(last, otherFinger) || 1), otherFinger);
    else this.pan(now.x - last.x, now.y - last.y);
    this.#pointers.set(event.pointerId, now);
  }

  #point({ clientX, clientY }) {
    const { left, top } = this.stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  #show(view) {
    this.#view = view;
    this.world.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
    this.stage.toggleAttribute("data-far", view.scale < 0.3);
  }
}
