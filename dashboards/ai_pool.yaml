# Finds every pool by itself. Paste it into a new dashboard's raw configuration editor.
title: AI Pool
views:
  - title: AI Pool
    type: panel
    cards:
      - type: markdown
        content: |
          {%- macro text(value) -%}
          {{ value | string | regex_replace('([^\\w ])', '\\\\\\1') }}
          {%- endmacro -%}
          {%- set lights = {'healthy': 'check-circle', 'throttled': 'speedometer-slow',
                'cooling': 'snowflake', 'exhausted': 'battery-outline', 'disabled': 'key-remove',
                'unavailable': 'power-sleep', 'missing': 'help-circle'} -%}
          {%- set ours = integration_entities('ai_pool') -%}
          {%- for pool in ours | reject('match', '(binary_)?sensor\\.') | sort -%}
          {%- set own = expand(device_entities(device_id(pool))) -%}
          {%- set problem = own | selectattr('domain', 'eq', 'binary_sensor') | first | default(none) -%}
          {%- set sensors = own | selectattr('domain', 'eq', 'sensor') | list -%}
          {%- set rate = sensors | rejectattr('attributes.member', 'defined') | map(attribute='state') | first | default('') -%}
          {%- set about = sensors | selectattr('attributes.member', 'defined') | list -%}
          {%- set last = state_attr(pool, 'last_member') %}
          ## {{ text(state_attr(pool, 'friendly_name')) }}
          {% if problem and problem.state == 'on' -%}
          <ha-alert alert-type="warning">No regular member is healthy.</ha-alert>
          {% endif %}
          Serving: **{{ text(state_attr(last, 'friendly_name') or last) if last else 'nobody yet' }}** ·
          Fallback rate: **{{ (rate | float | round | int ~ ' %') if is_number(rate) else 'no calls yet' }}**

          | Member | Status | Answered | Left today | Latency |
          |:--|:--|--:|--:|--:|
          {%- for calls in about | selectattr('attributes.status', 'defined') -%}
          {%- set a = calls.attributes -%}
          {%- set latency = about | selectattr('attributes.member', 'eq', a.member)
                | rejectattr('attributes.status', 'defined') | map(attribute='state') | first | default('') %}
          | {{ text(state_attr(a.member, 'friendly_name') or a.member) }} {# -#}
          | <ha-icon icon="mdi:{{ lights[a.status] }}"></ha-icon> {{ a.status }} {# -#}
          | {{ calls.state }} {# -#}
          | {{ '–' if a.remaining is none else a.remaining }}{{ ' of ' ~ a.daily_limit if a.daily_limit }} {# -#}
          | {{ '%.2f s' | format(latency | float) if is_number(latency) else '–' }} |
          {%- endfor %}
          {% else %}
          No pools yet. Add one under **Settings → Devices & services**.
          {% endfor %}
