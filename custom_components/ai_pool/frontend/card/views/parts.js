/** @file Small pieces that several views use. */

import { h } from "../dom.js";

/** @import { Child } from "../dom.js" */
/** @typedef {[icon: string, tone: "good" | "warning" | "bad" | "quiet"]} Look */

/**
 * How the end of a call, an attempt or a test is marked.
 * @satisfies {Record<string, Look>}
 */
export const OUTCOMES = {
  answered: ["check-circle", "good"],
  ok: ["check-circle", "good"],
  declined: ["help-circle", "warning"],
  failed: ["close-circle", "bad"],
  cancelled: ["minus-circle", "quiet"],
  running: ["dots-horizontal-circle", "quiet"],
  skipped: ["skip-next-circle", "quiet"],
};

/**
 * An icon. The words beside it always say the same, so screen readers pass over it.
 * @param {Look} look
 * @param {"mark" | "avatar"} [shape]
 */
export const icon = ([name, tone], shape = "mark") =>
  h(
    "span",
    { class: `${shape} ${tone}`, "aria-hidden": "true" },
    h("ha-icon", { icon: `mdi:${name}` }),
  );

/**
 * Short facts in a row. A line breaks between two of them, where it can.
 * @param {(string | false | null)[]} facts
 */
export const joined = (...facts) =>
  h(
    "span",
    { class: "facts" },
    ...facts.flatMap((fact) => (fact ? [h("span", {}, fact), " "] : [])),
  );

/** @param {Child[]} children */
export const note = (...children) => h("div", { class: "note" }, ...children);

/** @param {string} text */
export const badge = (text, tone = "quiet") => h("span", { class: `badge ${tone}` }, text);

/**
 * @param {string} label
 * @param {(event: Event) => unknown} onclick
 */
export const button = (label, onclick) =>
  h("ha-button", { appearance: "plain", size: "s", onclick }, label);
