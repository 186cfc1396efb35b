/** @file The button that tests the members, and the result for each. */

import { h } from "../dom.js";
import { button, icon, joined, note, OUTCOMES } from "./parts.js";

/** @import { Test, TestResult } from "../types.js" */
/** @import { Words } from "../words.js" */

/**
 * @param {Words} words
 * @param {Test} test
 * @param {{nameOf: (entityId: string) => string, run: () => unknown, clear: () => void}} options
 */
export function testView(words, { running, members, error }, { nameOf, run, clear }) {
  const results = Object.entries(members ?? {});
  /** @param {Event} event */
  const onClear = ({ currentTarget }) => {
    // This button is about to go, and the keyboard's focus would go with it.
    const { previousElementSibling } = /** @type {Element} */ (currentTarget);
    /** @type {HTMLElement} */ (previousElementSibling).focus();
    clear();
  };
  return h(
    "footer",
    {},
    h(
      "div",
      { class: "heading" },
      button(words.text(running ? "testing" : "test_members"), run),
      Boolean(members ?? error) && button(words.text("clear_results"), onClear),
    ),
    h(
      "div",
      { class: "results", "aria-live": "polite" },
      error && h("ha-alert", { "alert-type": "error" }, error),
      members &&
        h(
          "ul",
          { "aria-label": words.text("test_results") },
          ...results.map(([entityId, result]) => resultView(words, nameOf(entityId), result)),
        ),
      results.some(([, { outcome }]) => outcome === "skipped") && note(words.text("why_skipped")),
    ),
  );
}

/**
 * @param {Words} words
 * @param {string} name
 * @param {TestResult} result
 */
function resultView(words, name, { outcome, kind, error, seconds }) {
  const verdict = joined(
    words.text(`test_${outcome}`, { kind: words.kind(kind) }),
    outcome !== "skipped" && seconds !== null && words.seconds(seconds),
  );
  return h(
    "li",
    { class: "row" },
    icon(OUTCOMES[outcome]),
    h(
      "div",
      { class: "body" },
      h("div", { class: "spread" }, h("span", {}, name), h("span", { class: "note" }, verdict)),
      error && h("div", { class: "note quote" }, error),
    ),
  );
}
