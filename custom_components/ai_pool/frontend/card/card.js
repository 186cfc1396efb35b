/** @file The card's element: holds its state, and draws the views when that changes. */

import { CONFIG_FORM, readConfig, stubConfig } from "./config.js";
import { draw, h } from "./dom.js";
import { STYLES } from "./styles.js";
import { Subscription } from "./subscription.js";
import { callsView } from "./views/calls.js";
import { headerView } from "./views/header.js";
import { membersView } from "./views/members.js";
import { testView } from "./views/test.js";
import { DOMAIN, loadStrings, Words } from "./words.js";

/** @import { Feed } from "./subscription.js" */
/** @import { Hass, Pool, Test } from "./types.js" */

/** How times are written depends on the time now. */
const REDRAW_MS = 60_000;

/**
 * The parts of `hass` that change the card. The object itself is new after every state change.
 * @param {Hass} hass
 */
const viewerOf = (hass) => [hass.localize, hass.locale, hass.config, hass.user];

export class AiPoolCard extends HTMLElement {
  static getStubConfig = stubConfig;
  static getConfigForm = () => CONFIG_FORM;

  #root = this.attachShadow({ mode: "open" });
  #config = readConfig({});
  /** @type {Hass | undefined} */
  #hass;
  /** @type {Words | undefined} */
  #words;
  /** @type {Subscription | undefined} */
  #subscription;
  /** @type {Feed} */
  #feed = {};
  /** @type {Test} */
  #test = {};
  #allCalls = false;
  #timer = 0;

  /** @param {Record<string, unknown>} config */
  setConfig(config) {
    const before = this.#config;
    this.#config = readConfig(config);
    if (this.#config.entity !== before.entity) {
      this.#feed = {};
      this.#test = {};
      this.#subscribe();
    }
    this.#draw();
  }

  /** @param {Hass} hass */
  set hass(hass) {
    const before = this.#hass;
    this.#hass = hass;
    if (!before) {
      // The strings also come with a later `hass`, but the card picker's preview gets only one.
      void loadStrings(hass).then((localize) => {
        if (!this.#words) this.#translate({ ...hass, localize });
      });
      this.#subscribe();
    }
    if (!before || viewerOf(before).some((part, index) => part !== viewerOf(hass)[index])) {
      this.#translate(hass);
    }
  }

  connectedCallback() {
    this.#timer = setInterval(() => this.#draw(), REDRAW_MS);
    this.#subscribe();
  }

  disconnectedCallback() {
    clearInterval(this.#timer);
    this.#subscribe();
  }

  getCardSize() {
    return 4 + 2 * (this.#feed.pool?.members.length ?? 2) + this.#config.recent_calls;
  }

  getGridOptions() {
    return { columns: 12, min_columns: 9 };
  }

  /** @param {Hass} hass */
  #translate(hass) {
    const words = new Words(hass);
    if (words.ready) this.#words = words;
    this.#draw();
  }

  /** Hold a subscription exactly while the card is on the page and has a pool to follow. */
  #subscribe() {
    this.#subscription?.stop();
    this.#subscription = undefined;
    if (!this.isConnected || !this.#hass || !this.#config.entity) return;
    this.#subscription = new Subscription(this.#hass.connection, this.#config.entity, (feed) => {
      this.#feed = feed;
      this.#draw();
    });
  }

  #draw() {
    const [hass, words, { pool }] = [this.#hass, this.#words, this.#feed];
    if (!hass || !words) return;
    draw(this.#root, [
      h("style", {}, STYLES),
      h("ha-card", {}, this.#problemView(hass, words), pool && this.#poolView(hass, words, pool)),
    ]);
  }

  /**
   * @param {Hass} hass
   * @param {Words} words
   */
  #problemView(hass, words) {
    const { entity } = this.#config;
    const problem = entity ? this.#feed.problem : "no_pool";
    if (!problem) return undefined;
    const starting = problem.startsWith("not_") && hass.config.state !== "RUNNING";
    return h(
      "ha-alert",
      { "alert-type": starting || !entity ? "info" : "warning" },
      words.text(`problem_${starting ? "starting" : problem}`, { entity }),
    );
  }

  /**
   * @param {Hass} hass
   * @param {Words} words
   * @param {Pool} pool
   */
  #poolView(hass, words, pool) {
    const { title, recent_calls: few } = this.#config;
    /** @param {string} entityId */
    const nameOf = (entityId) =>
      pool.members.find((member) => member.entity_id === entityId)?.name ??
      hass.states[entityId]?.attributes.friendly_name ??
      words.text("former_member");
    const toggleCalls = () => {
      this.#allCalls = !this.#allCalls;
      this.#draw();
    };
    return h(
      "article",
      { class: "pool", ".inert": Boolean(this.#feed.problem) },
      headerView(words, pool, title || pool.name, () => this.#openMoreInfo(pool.entity_id)),
      membersView(words, pool, (entityId, on) =>
        hass.callService("switch", on ? "turn_on" : "turn_off", { entity_id: entityId }),
      ),
      few > 0 &&
        callsView(words, pool.last_calls, { nameOf, few, all: this.#allCalls, toggleCalls }),
      hass.user?.is_admin &&
        testView(words, this.#test, {
          nameOf,
          run: () => this.#runTest(hass, words, pool),
          clear: () => this.#showTest({}),
        }),
    );
  }

  /** @param {string} entityId */
  #openMoreInfo(entityId) {
    const options = { detail: { entityId }, bubbles: true, composed: true };
    this.dispatchEvent(new CustomEvent("hass-more-info", options));
  }

  /**
   * @param {Hass} hass
   * @param {Words} words
   * @param {Pool} pool
   */
  async #runTest(hass, words, pool) {
    if (this.#test.running) return;
    const running = { running: true };
    this.#showTest(running);
    const data = { pool: pool.entry_id };
    // Home Assistant shows the reason for a refusal itself, in the viewer's language.
    const test = await hass.callService(DOMAIN, "test_members", data, undefined, true, true).then(
      ({ response }) => /** @type {Test} */ (response),
      () => ({ error: words.text("test_error") }),
    );
    if (this.#test === running) this.#showTest(test);
  }

  /** @param {Test} test */
  #showTest(test) {
    this.#test = test;
    this.#draw();
  }
}
