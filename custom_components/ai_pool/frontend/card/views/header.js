/** @file At a glance: whether the pool can answer, who is next, and what is left. */

import { h } from "../dom.js";
import { allowanceSummary } from "./allowance.js";
import { badge, icon, joined, note } from "./parts.js";

/** @import { Pool } from "../types.js" */
/** @import { Words } from "../words.js" */

const ICONS = {
  ai_task: "star-four-points",
  conversation: "forum",
  stt: "microphone-message",
  tts: "speaker-message",
};
const TONES = /** @type {const} */ ({ ready: "good", limited: "warning", down: "bad" });

/**
 * @param {Words} words
 * @param {Pool} pool
 * @param {string} title
 * @param {() => void} onclick
 */
export function headerView(words, pool, title, onclick) {
  const next = pool.members.find((member) => member.entity_id === pool.next);
  const state = joined(
    words.text(`state_${pool.state}`),
    next ? words.text("next_member", { member: next.name }) : firstBack(words, pool),
  );
  const waiting =
    pool.waiting > 0 &&
    badge(words.text("waiting", { count: words.number(pool.waiting) }), "accent");
  return h(
    "header",
    {},
    h(
      "div",
      { class: "row" },
      icon([ICONS[pool.pool_type], TONES[pool.state]], "avatar"),
      h(
        "div",
        { class: "body" },
        h("div", { class: "heading" }, h("h2", {}, h("button", { onclick }, title)), waiting),
        state,
        next?.allowances.length ? note(allowanceSummary(words, next.allowances)) : undefined,
      ),
    ),
    todayView(words, pool.today),
  );
}

/**
 * @param {Words} words
 * @param {Pool} pool
 */
function firstBack(words, { members }) {
  const [first] = members
    .flatMap(({ name, until }) => (until ? [{ name, until }] : []))
    .sort((a, b) => Date.parse(a.until) - Date.parse(b.until));
  return first ? words.text("back", { member: first.name, time: words.end(first.until) }) : null;
}

/**
 * @param {Words} words
 * @param {Pool["today"]} today
 */
function todayView(words, { calls, unanswered, fallback_rate: rate }) {
  const figures = {
    calls_today: words.number(calls),
    fallback_rate: rate === null ? "–" : words.percent(rate),
    unanswered: words.number(unanswered),
  };
  return h(
    "dl",
    {},
    ...Object.entries(figures).map(([key, value]) =>
      h("div", {}, h("dt", {}, words.text(key)), h("dd", {}, value)),
    ),
  );
}
