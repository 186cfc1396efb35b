/** @file The shapes of what Home Assistant and the integration send. Only the type check reads this. */

/** @import { Connection, HassConfig, HassEntities } from "home-assistant-js-websocket" */

/**
 * @typedef {(key: string, values?: Record<string, string>) => string} Localize
 *
 * @typedef {object} Hass The parts of the frontend's `hass` object that the card uses.
 * @property {Connection} connection
 * @property {HassConfig} config
 * @property {HassEntities} states
 * @property {Record<string, {platform?: string} | undefined>} entities
 * @property {{is_admin: boolean}} [user]
 * @property {{language: string, number_format: string, time_format: string, time_zone: string}} locale
 * @property {Localize} localize
 * @property {(category: string, integration: string) => Promise<Localize>} loadBackendTranslation
 * @property {(domain: string, action: string, data: object, target?: object,
 *   notifyOnError?: boolean, returnResponse?: boolean) => Promise<{response?: unknown}>} callService
 */

/**
 * @typedef {object} Pool One event of `ai_pool/subscribe`, while the pool is loaded.
 * @property {true} loaded
 * @property {string} entry_id
 * @property {string} entity_id
 * @property {string} name
 * @property {"ai_task" | "conversation" | "stt" | "tts"} pool_type
 * @property {"ready" | "limited" | "down"} state
 * @property {string | null} next
 * @property {number} waiting
 * @property {{calls: number, fallbacks: number, unanswered: number, fallback_rate: number | null}} today
 * @property {Member[]} members
 * @property {Call[]} last_calls Oldest first.
 */

/**
 * @typedef {"missing" | "disabled" | "unavailable" | "exhausted" | "cooling" | "throttled"
 *   | "failing" | "healthy"} Status
 *
 * @typedef {object} Member
 * @property {string} entity_id
 * @property {string} name
 * @property {string | null} model
 * @property {Status} status
 * @property {Status | "switched_off" | "only_when" | "not_loaded" | "budget"} reason
 * @property {string | null} until
 * @property {boolean} local
 * @property {boolean} standby
 * @property {boolean} disabled_in_home_assistant
 * @property {boolean} enabled
 * @property {string | null} switch
 * @property {number | null} latency
 * @property {number} answered_today
 * @property {string | null} last_error
 * @property {Allowance[]} allowances
 */

/**
 * @typedef {object} Allowance
 * @property {"requests" | "characters" | "minutes" | "tokens" | "usd"} counts
 * @property {"day" | "month"} period
 * @property {boolean} budget
 * @property {number} limit
 * @property {number} left
 * @property {boolean} learned
 * @property {boolean} estimated
 * @property {string} resets_at
 * @property {string | null} runs_out_at
 */

/**
 * @typedef {"answered" | "declined" | "failed" | "cancelled"} Outcome
 *
 * @typedef {object} Attempt
 * @property {string} member
 * @property {boolean} early
 * @property {Outcome | "running"} outcome
 * @property {string | null} kind
 * @property {number | null} seconds
 *
 * @typedef {object} Call
 * @property {number} number
 * @property {string} time
 * @property {Outcome} outcome
 * @property {number} seconds
 * @property {number} waited
 * @property {{member: string, reason: string}[]} skipped
 * @property {Attempt[]} attempts
 */

/**
 * @typedef {object} TestResult One member's part of the response of `ai_pool.test_members`.
 * @property {"ok" | "failed" | "skipped"} outcome
 * @property {string | null} kind
 * @property {string | null} error
 * @property {number | null} seconds
 *
 * @typedef {{running?: boolean, members?: Record<string, TestResult>, error?: string}} Test
 */

export {};
