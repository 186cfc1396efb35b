/** @file Texts, numbers and times, as the viewer's profile asks for them. */

/** @import { Hass, Localize } from "./types.js" */

export const DOMAIN = "ai_pool";

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;

/**
 * For each number format of the profile, a locale that writes it.
 * @type {Record<string, string | undefined>}
 */
const NUMBER_LOCALES = {
  comma_decimal: "en-US",
  decimal_comma: "de",
  space_comma: "fr",
  quote_decimal: "de-CH",
  none: "en-US",
};

/** @type {(localize: Localize, key: string, values?: Record<string, string>) => string} */
export const translate = (localize, key, values) =>
  localize(`component.${DOMAIN}.common.${key}`, values);

/** @type {Promise<Localize> | undefined} */
let loading;

/**
 * Fetch the integration's strings, once for all cards: Home Assistant answers a second request at
 * once, before they are there.
 * @param {Hass} hass
 */
export const loadStrings = (hass) =>
  (loading ??= hass.loadBackendTranslation("common", DOMAIN).catch(() => {
    loading = undefined;
    return hass.localize;
  }));

/**
 * Make formatters once for each set of options: that costs far more than using them.
 * @template Options, Formatter
 * @param {(options: Options) => Formatter} make
 * @returns {(options: Options) => Formatter}
 */
function cached(make) {
  /** @type {Map<string, Formatter>} */
  const made = new Map();
  return (options) => {
    const key = JSON.stringify(options);
    const formatter = made.get(key) ?? make(options);
    made.set(key, formatter);
    return formatter;
  };
}

/** @param {Hass["locale"]} locale */
function hourCycle({ time_format: format }) {
  if (format === "12") return "h12";
  if (format === "24") return "h23";
  if (format !== "system") return undefined;
  return new Intl.DateTimeFormat(undefined, { hour: "numeric" }).resolvedOptions().hourCycle;
}

export class Words {
  #localize;
  #digits;
  #percent;
  #times;

  /** @param {Hass} hass */
  constructor({ localize, locale, config }) {
    const { language, number_format: format } = locale;
    const digits = format === "system" ? undefined : (NUMBER_LOCALES[format] ?? language);
    const grouping = format === "none" ? { useGrouping: false } : {};
    const clock = {
      hourCycle: hourCycle(locale),
      timeZone: locale.time_zone === "server" ? config.time_zone : undefined,
    };
    this.#localize = localize;
    this.#digits = cached(
      (/** @type {Intl.NumberFormatOptions} */ options) =>
        new Intl.NumberFormat(digits, { ...options, ...grouping }),
    );
    this.#percent = new Intl.NumberFormat(language, { style: "percent" });
    this.#times = cached(
      (/** @type {Intl.DateTimeFormatOptions} */ options) =>
        new Intl.DateTimeFormat(language, { ...options, ...clock }),
    );
  }

  /** Whether the integration's strings have arrived. */
  get ready() {
    return Boolean(this.text("members"));
  }

  /**
   * @param {string} key Without `card_`.
   * @param {Record<string, string>} [values]
   */
  text(key, values) {
    return translate(this.#localize, `card_${key}`, values);
  }

  /** @param {string} reason */
  reason(reason) {
    return translate(this.#localize, `reason_${reason}`);
  }

  /** @param {string | null} kind */
  kind(kind) {
    return translate(this.#localize, `kind_${kind ?? "unknown"}`);
  }

  /** @param {number} value */
  number(value, decimals = 0) {
    return this.#digits({ maximumFractionDigits: decimals }).format(value);
  }

  /** @param {number} value */
  dollars(value) {
    // A request costs less than a cent, so a small amount gets more digits.
    const maximumFractionDigits = value < 1 ? 4 : 2;
    const amount = this.#digits({ minimumFractionDigits: 2, maximumFractionDigits }).format(value);
    return this.text("dollars", { amount });
  }

  /** @param {number} value From 0 to 100. */
  percent(value) {
    return this.#percent.format(value / 100);
  }

  /** @param {number} value */
  seconds(value) {
    const decimals = value < 1 ? 2 : value < 10 ? 1 : 0;
    return this.text("seconds", { seconds: this.number(value, decimals) });
  }

  /**
   * Write a moment, with no more of its date than is needed.
   * @param {string} iso
   * @param {{exact?: boolean}} [options] `exact` adds the seconds, for a moment of today.
   */
  time(iso, { exact = false } = {}) {
    const moment = new Date(iso);
    const day = this.#times({ dateStyle: "short" });
    /** @type {Intl.DateTimeFormatOptions} */
    let parts = { month: "short", day: "numeric" };
    if (day.format(moment) === day.format()) {
      parts = { timeStyle: exact ? "medium" : "short" };
    } else if (Math.abs(moment.getTime() - Date.now()) < 6 * DAY_MS) {
      parts = { weekday: "short", hour: "numeric", minute: "2-digit" };
    }
    return this.#times(parts).format(moment).replaceAll(" ", "\u00a0");
  }

  /**
   * Write the end of a wait, to the second if it is close.
   * @param {string} iso
   */
  end(iso) {
    return this.time(iso, { exact: Date.parse(iso) - Date.now() < 5 * MINUTE_MS });
  }
}
