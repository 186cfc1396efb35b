/** @file Recent calls as a timeline: who was passed over and why, who was asked, how it ended. */

import { h } from "../dom.js";
import { button, icon, joined, note, OUTCOMES } from "./parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Attempt, Call } from "../types.js" */
/** @import { Words } from "../words.js" */
/** @import { Look } from "./parts.js" */
/** @typedef {(entityId: string) => string} NameOf */

/**
 * @param {Words} words
 * @param {Call[]} calls Oldest first.
 * @param {{nameOf: NameOf, few: number, all: boolean, toggleCalls: () => void}} options
 */
export function callsView(words, calls, { nameOf, few, all, toggleCalls }) {
  const shown = (all ? calls : calls.slice(-few)).toReversed();
  const title = words.text("recent_calls");
  return h(
    "section",
    {},
    h(
      "div",
      { class: "heading" },
      h("h3", {}, title),
      calls.length > few && button(words.text(all ? "show_fewer" : "show_all"), toggleCalls),
    ),
    shown.length
      ? h(
          "ol",
          { class: "calls", "aria-label": title },
          ...shown.map((call) => callView(words, call, nameOf)),
        )
      : note(words.text("no_calls")),
  );
}

/**
 * @param {Words} words
 * @param {Call} call
 * @param {NameOf} nameOf
 */
function callView(words, call, nameOf) {
  const { attempts, skipped, waited } = call;
  const winner = attempts.find(({ outcome }) => outcome === "answered");
  const headline =
    call.outcome === "answered" && winner
      ? words.text("answered_by", { member: nameOf(winner.member) })
      : words.text(`call_${call.outcome}`);
  const wait = joined(words.text("waited", { time: words.seconds(waited) }));
  const steps = [
    ...(waited > 0 ? [step(["timer-sand", "quiet"], wait)] : []),
    ...skipped.map(({ member, reason }) =>
      step(
        OUTCOMES.skipped,
        joined(words.text("passed_over", { member: nameOf(member) }), words.reason(reason)),
      ),
    ),
    ...attempts.map((attempt) => attemptView(words, attempt, nameOf(attempt.member))),
  ];
  if (call.outcome === "failed" && !attempts.length) {
    steps.push(step(OUTCOMES.failed, words.text("nobody_asked")));
  }
  const saidByHeadline = steps.length === 1 && call.outcome === "answered";
  return h(
    "li",
    { key: call.number, class: "row" },
    icon(OUTCOMES[call.outcome]),
    h(
      "div",
      { class: "body" },
      h(
        "div",
        { class: "spread" },
        h("span", {}, headline),
        h(
          "time",
          { class: "note", datetime: call.time },
          joined(words.seconds(call.seconds), words.time(call.time, { exact: true })),
        ),
      ),
      !saidByHeadline && h("ul", { class: "steps note" }, ...steps),
    ),
  );
}

/**
 * @param {Words} words
 * @param {Attempt} attempt
 * @param {string} member
 */
const attemptView = (words, { outcome, kind, early, seconds }, member) =>
  step(
    OUTCOMES[outcome],
    joined(
      words.text(`attempt_${outcome}`, { member, kind: words.kind(kind) }),
      early && words.text("started_early"),
    ),
    seconds !== null && words.seconds(seconds),
  );

/**
 * @param {Look} look
 * @param {Child[]} parts
 */
const step = (look, ...parts) => h("li", {}, icon(look), ...parts);
