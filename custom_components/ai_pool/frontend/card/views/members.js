/** @file A row for each member: its status and why, its allowances, and its switch. */

import { h } from "../dom.js";
import { allowanceView } from "./allowance.js";
import { badge, icon, joined, note } from "./parts.js";

/** @import { Member, Pool, Status } from "../types.js" */
/** @import { Words } from "../words.js" */
/** @import { Look } from "./parts.js" */
/** @typedef {(entityId: string, on: boolean) => Promise<unknown>} TurnSwitch */

/** @type {Record<Status, Look>} */
const LOOKS = {
  healthy: ["check", "good"],
  failing: ["alert-outline", "warning"],
  throttled: ["speedometer-slow", "warning"],
  cooling: ["timer-sand", "warning"],
  exhausted: ["battery-alert-variant-outline", "warning"],
  unavailable: ["power-sleep", "quiet"],
  disabled: ["key-remove", "bad"],
  missing: ["help", "bad"],
};

/** The reasons that do not pass by themselves, so the row says what to do. */
const ADVISED = ["missing", "disabled", "not_loaded", "budget"];

/**
 * @param {Words} words
 * @param {Pool} pool
 * @param {TurnSwitch} turn
 */
export const membersView = (words, pool, turn) =>
  h(
    "section",
    {},
    h(
      "ul",
      { class: "members", "aria-label": words.text("members") },
      ...pool.members.map((member) =>
        memberView(words, member, member.entity_id === pool.next, turn),
      ),
    ),
  );

/**
 * @param {Words} words
 * @param {Member} member
 * @param {boolean} isNext
 * @param {TurnSwitch} turn
 */
function memberView(words, member, isNext, turn) {
  const facts = joined(
    words.text(member.local ? "local" : "cloud"),
    member.model,
    member.latency !== null && words.text("latency", { time: words.seconds(member.latency) }),
    member.answered_today > 0 &&
      words.text("answered_today", { count: words.number(member.answered_today) }),
  );
  return h(
    "li",
    { key: member.entity_id, class: "member" },
    icon(LOOKS[member.status], "avatar"),
    h(
      "div",
      { class: "body" },
      h(
        "div",
        { class: "title" },
        h("span", { class: "name" }, member.name),
        isNext && badge(words.text("next"), "accent"),
        member.standby && badge(words.text("standby")),
      ),
      h("div", { class: "status" }, statusOf(words, member)),
    ),
    switchView(words, member, turn),
    h(
      "div",
      { class: "more" },
      adviceView(words, member),
      note(facts),
      member.status !== "healthy" &&
        member.last_error &&
        h(
          "details",
          { class: "note" },
          h("summary", {}, words.text("last_error")),
          h("div", { class: "quote" }, member.last_error),
        ),
      ...member.allowances.map((allowance) => allowanceView(words, allowance)),
    ),
  );
}

/**
 * @param {Words} words
 * @param {Member} member
 */
function statusOf(words, member) {
  if (member.disabled_in_home_assistant) return words.text("disabled_by_user");
  const status = words.reason(member.reason);
  return member.until ? words.text("until", { status, time: words.end(member.until) }) : status;
}

/**
 * @param {Words} words
 * @param {Member} member
 */
function adviceView(words, member) {
  if (member.disabled_in_home_assistant) return note(words.text("advice_disabled_by_user"));
  return ADVISED.includes(member.reason) && note(words.text(`advice_${member.reason}`));
}

/**
 * @param {Words} words
 * @param {Member} member
 * @param {TurnSwitch} turn
 */
function switchView(words, { name, enabled, switch: entityId }, turn) {
  if (!entityId) return undefined;
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) =>
    turn(entityId, target.checked).catch(() => {
      target.checked = enabled; // Home Assistant says what went wrong.
    });
  return h(
    "ha-switch",
    { ".checked": enabled, onchange },
    h("span", { class: "unseen" }, words.text("use_member", { member: name })),
  );
}
