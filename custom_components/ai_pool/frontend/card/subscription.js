/** @file Follows one pool, across reloads, restarts and lost connections. */

/** @import { Connection } from "home-assistant-js-websocket" */
/** @import { Pool } from "./types.js" */

/**
 * @typedef {object} Feed
 * @property {Pool} [pool] With a problem too, it is the last that was known.
 * @property {"disconnected" | "not_loaded" | "not_found" | "unauthorized"} [problem]
 */

const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 16_000;

export class Subscription {
  #connection;
  #entityId;
  #onChange;
  #listeners = { ready: () => this.#open(), disconnected: () => this.#lost() };
  /** @type {Feed} */
  #feed = {};
  /**
   * The subscription that counts. Late replies to an earlier one are ignored.
   * @type {Promise<() => Promise<void>> | undefined}
   */
  #current;
  #timer = 0;
  #delay = FIRST_RETRY_MS;

  /**
   * @param {Connection} connection
   * @param {string} entityId
   * @param {(feed: Feed) => void} onChange
   */
  constructor(connection, entityId, onChange) {
    this.#connection = connection;
    this.#entityId = entityId;
    this.#onChange = onChange;
    connection.addEventListener("ready", this.#listeners.ready);
    connection.addEventListener("disconnected", this.#listeners.disconnected);
    if (connection.connected) this.#open();
    else this.#lost();
  }

  stop() {
    this.#connection.removeEventListener("ready", this.#listeners.ready);
    this.#connection.removeEventListener("disconnected", this.#listeners.disconnected);
    this.#close();
  }

  #open() {
    this.#close();
    let first = true;
    const opened = this.#connection.subscribeMessage(
      (/** @type {Pool | {loaded: false}} */ event) => {
        if (opened !== this.#current) return;
        if (event.loaded) {
          clearTimeout(this.#timer);
          this.#delay = FIRST_RETRY_MS;
          this.#report({ pool: event });
        } else {
          // A reload is over before the retry, so it does not make the card flicker.
          if (first) this.#report({ problem: "not_loaded" });
          this.#retry();
        }
        first = false;
      },
      { type: "ai_pool/subscribe", entity_id: this.#entityId },
      // The library would give up at the first refusal, as while Home Assistant starts.
      { resubscribe: false },
    );
    this.#current = opened;
    opened.catch((/** @type {{code?: string} | undefined} */ error) => {
      if (opened === this.#current) this.#refused(error?.code);
    });
  }

  /** @param {string | undefined} code */
  #refused(code) {
    if (code === "unauthorized") this.#report({ problem: code });
    else this.#report({ problem: code === "unknown_command" ? "not_loaded" : "not_found" });
    // Time does not cure these two, and Home Assistant logs an error for each.
    if (code !== "unauthorized" && code !== "invalid_format") this.#retry();
  }

  #retry() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#open(), this.#delay);
    this.#delay = Math.min(this.#delay * 2, LAST_RETRY_MS);
  }

  #lost() {
    // It ended with the socket, and the next socket gives its number to something else.
    this.#current = undefined;
    this.#close();
    this.#delay = FIRST_RETRY_MS;
    this.#report({ pool: this.#feed.pool, problem: "disconnected" });
  }

  #close() {
    clearTimeout(this.#timer);
    // One that was refused, or whose socket closes meanwhile, needs no ending.
    this.#current?.then((unsubscribe) => unsubscribe()).catch(() => undefined);
    this.#current = undefined;
  }

  /** @param {Feed} feed */
  #report(feed) {
    this.#feed = feed;
    this.#onChange(feed);
  }
}
