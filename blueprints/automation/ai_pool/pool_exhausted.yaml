blueprint:
  name: AI Pool got no answer
  description: >-
    Tells you when no member of a pool could answer a call, then stays quiet about that pool for a
    while.
  domain: automation
  homeassistant:
    min_version: 2026.10.0
  input:
    pool:
      name: Pool
      description: The pool to watch. Leave it empty to watch all of them.
      default: ""
      selector:
        config_entry:
          integration: ai_pool
    quiet_period:
      name: Quiet period
      description: After a notification, no other is sent about that pool for this long.
      default:
        hours: 0
        minutes: 30
        seconds: 0
      selector:
        duration:
    notify:
      name: Notification
      description: >-
        What to do. `description` holds one sentence about the call, and `markdown` the same
        sentence escaped for Markdown. The default shows a persistent notification.
      default:
        - action: persistent_notification.create
          data:
            title: AI Pool got no answer
            message: "{{ markdown }}"
            notification_id: "ai_pool_{{ trigger.entry_id }}"
      selector:
        action:

mode: parallel
max: 100

variables:
  pool: !input pool

triggers:
  - trigger: ai_pool.exhausted
    options:
      quiet_period: !input quiet_period

conditions:
  - condition: template
    value_template: "{{ not pool or trigger.entry_id == pool }}"

actions:
  - variables:
      description: "{{ trigger.description }}"
      # Names come from users and providers, and must not become links, images or headings.
      markdown: >-
        {{ trigger.description
           | regex_replace('([\\\\`*\\[\\]<>#~|&]|\\b_|_\\b|:(?=//))', '\\\\\\1') }}
  - sequence: !input notify
