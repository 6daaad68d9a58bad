// Templates make elements and never markup, so a value in one is always text.
import { h } from "preact";
import htm from "../vendor/htm.js";

export const html = htm.bind(h);
