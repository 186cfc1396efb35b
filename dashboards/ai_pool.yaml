# Finds every pool by itself. Paste it into a new dashboard's raw configuration editor.
views:
  - title: AI Pool
    type: sections
    max_columns: 2
    sections:
      - cards:
          - &pools
            type: markdown
            show_empty: false
            pool_type: ai_task
            content: |
              {%- macro name(entity) -%}
              {{ (state_attr(entity, 'friendly_name') or entity) | regex_replace('([!-/:-@[-`{-~])', '\\\\\\1') }}
              {%- endmacro -%}
              {%- set looks = {
                    'healthy': ['check-circle', '#43a047'], 'throttled': ['speedometer-slow', '#fb8c00'],
                    'cooling': ['snowflake', '#039be5'], 'exhausted': ['battery-alert', '#fb8c00'],
                    'disabled': ['key-remove', '#e53935'], 'missing': ['help-circle', '#e53935'],
                    'unavailable': ['power-sleep', '#9e9e9e']} -%}
              {%- for pool in integration_entities('ai_pool') | select('match', config.pool_type ~ '\\.') | sort -%}
              {%- set own = expand(device_entities(device_id(pool))) -%}
              {%- set problem = own | selectattr('domain', 'eq', 'binary_sensor') | list -%}
              {%- set sensors = own | selectattr('domain', 'eq', 'sensor') | list -%}
              {%- set rate = sensors | rejectattr('attributes.member', 'defined') | map(attribute='state') | join -%}
              {%- set last = state_attr(pool, 'last_member') %}
              ## {{ name(pool) }}
              {% if problem and problem[0].state == 'on' -%}
              <ha-alert alert-type="warning">No regular member is healthy.</ha-alert>
              {% endif %}
              Serving: **{{ name(last) if last else 'nobody yet' }}**
              Fallback rate: **{{ '%.0f %%' | format(rate | float) if is_number(rate) else 'no calls today' }}**

              | Member | Status | Answered | Left today | Latency |
              |:--|:--|--:|--:|--:|
              {%- for member, status in (problem[0].attributes.items() if problem else []) if '.' in member -%}
              {%- set about = sensors | selectattr('attributes.member', 'defined') | selectattr('attributes.member', 'eq', member) | list -%}
              {%- set calls = about | selectattr('attributes.status', 'defined') | first | default(none) -%}
              {%- set seconds = about | rejectattr('attributes.status', 'defined') | map(attribute='state') | join -%}
              {%- set left = calls.attributes.remaining if calls else none %}
              | {{ name(member) }} {# -#}
              | <font color="{{ looks[status][1] }}"><ha-icon icon="mdi:{{ looks[status][0] }}"></ha-icon></font> {{ status }} {# -#}
              | {{ calls.state if calls else '–' }} {# -#}
              | {{ '–' if left is none else left }}{{ ' of ' ~ calls.attributes.daily_limit if calls and calls.attributes.daily_limit }} {# -#}
              | {{ '%.2f s' | format(seconds | float) if is_number(seconds) else '–' }} |
              {%- endfor %}
              {% endfor -%}
      - cards:
          - { <<: *pools, pool_type: conversation }
      - cards:
          - { <<: *pools, pool_type: stt }
      - cards:
          - { <<: *pools, pool_type: tts }
