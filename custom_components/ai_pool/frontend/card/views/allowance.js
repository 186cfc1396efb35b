/** @file A limit or a budget: what is left, when it resets, and when it will run out. */

import { h } from "../dom.js";
import { joined, note } from "./parts.js";

/** @import { Allowance } from "../types.js" */
/** @import { Words } from "../words.js" */

const LOW_SHARE = 0.2;

/** @param {Allowance} allowance */
const shareLeft = ({ left, limit }) => (limit > 0 ? Math.min(left / limit, 1) : 0);

/** @type {(words: Words, allowance: Allowance) => string} */
const label = (words, { counts, period }) =>
  words.text(`per_${period}`, { counts: words.text(`counts_${counts}`) });

/**
 * @param {Words} words
 * @param {Allowance} allowance
 */
function amountLeft(words, { counts, estimated, left, limit }) {
  /** @param {number} value */
  const write = (value) =>
    counts === "usd" ? words.dollars(value) : words.number(value, counts === "minutes" ? 1 : 0);
  const key = estimated || counts === "usd" ? "left_estimated" : "left";
  return words.text(key, { left: write(left), limit: write(limit) });
}

/**
 * Say in one line what is left of the allowance that is closest to its end.
 * @param {Words} words
 * @param {Allowance[]} allowances At least one.
 */
export function allowanceSummary(words, allowances) {
  const tightest = allowances.reduce((a, b) => (shareLeft(b) < shareLeft(a) ? b : a));
  return joined(label(words, tightest), amountLeft(words, tightest));
}

/**
 * @param {Words} words
 * @param {Allowance} allowance
 */
export function allowanceView(words, allowance) {
  const [name, left] = [label(words, allowance), amountLeft(words, allowance)];
  const share = shareLeft(allowance);
  const runsOut = share > 0 && allowance.runs_out_at;
  const tone = share === 0 ? "bad" : share <= LOW_SHARE ? "warning" : "accent";
  return h(
    "div",
    { class: "allowance" },
    h("div", { class: "spread" }, h("span", {}, name), h("span", {}, left)),
    h(
      "div",
      {
        class: `bar ${tone}`,
        role: "meter",
        "aria-label": name,
        "aria-valuenow": Math.round(share * 100),
        "aria-valuetext": left,
      },
      h("div", { style: `width: ${share * 100}%` }),
    ),
    note(
      joined(
        allowance.budget && words.text("budget"),
        allowance.learned && words.text("learned"),
        allowance.counts === "usd" && words.text("list_prices"),
        words.text("resets", { time: words.time(allowance.resets_at) }),
        runsOut && words.text("runs_out", { time: words.time(runsOut) }),
      ),
    ),
  );
}
