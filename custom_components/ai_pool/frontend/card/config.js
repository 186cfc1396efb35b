/** @file The card's options: their defaults, the visual editor and the card picker's entry. */

import { DOMAIN, translate } from "./words.js";

/** @import { Hass, Localize } from "./types.js" */
/** @typedef {{entity: string, title: string, recent_calls: number}} Config */

const TYPE = "ai-pool-card";
const POOL_DOMAINS = ["ai_task", "conversation", "stt", "tts"];
const RECENT_CALLS = 3;

/**
 * @param {Hass} hass
 * @param {string} entityId
 */
const isPool = (hass, entityId) =>
  hass.entities[entityId]?.platform === DOMAIN &&
  POOL_DOMAINS.some((domain) => entityId.startsWith(`${domain}.`));

/**
 * Fill in what a dashboard's configuration leaves out or gets wrong.
 * @param {Record<string, unknown>} given
 * @returns {Config}
 */
export const readConfig = ({ entity, title, recent_calls: calls }) => ({
  entity: typeof entity === "string" ? entity : "",
  title: String(title ?? ""),
  recent_calls: typeof calls === "number" && calls >= 0 ? Math.floor(calls) : RECENT_CALLS,
});

/** @param {Hass} hass */
export const stubConfig = (hass) => ({
  entity: Object.keys(hass.states).find((entityId) => isPool(hass, entityId)) ?? "",
});

export const CONFIG_FORM = {
  schema: [
    {
      name: "entity",
      required: true,
      selector: { entity: { filter: { integration: DOMAIN, domain: POOL_DOMAINS } } },
    },
    { name: "title", selector: { text: {} } },
    {
      name: "recent_calls",
      default: RECENT_CALLS,
      selector: { number: { min: 0, max: 50, mode: "box" } },
    },
  ],
  /** @type {(field: {name: string}, localize: Localize) => string} */
  computeLabel: ({ name }, localize) => translate(localize, `card_option_${name}`),
  /** @type {(field: {name: string}, localize: Localize) => string} */
  computeHelper: ({ name }, localize) => translate(localize, `card_option_${name}_help`),
};

export const PICKER_ENTRY = {
  type: TYPE,
  name: "AI Pool",
  preview: true,
  /** @type {(hass: Hass, entity: string) => object | null} */
  getEntitySuggestion: (hass, entity) =>
    isPool(hass, entity) ? { config: { type: `custom:${TYPE}`, entity } } : null,
};
