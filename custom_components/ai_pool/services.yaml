reset_member:
  fields:
    pool:
      required: true
      selector:
        config_entry:
          integration: ai_pool
    member:
      selector:
        entity:
          filter:
            domain: [ai_task, conversation, stt, tts]
    clear_counters:
      default: false
      selector:
        boolean:

test_members:
  fields:
    pool:
      required: true
      selector:
        config_entry:
          integration: ai_pool
    member:
      selector:
        entity:
          filter:
            domain: [ai_task, conversation, stt, tts]
