failover: &for_pools
  target:
    entity:
      integration: ai_pool
      domain: [ai_task, conversation, stt, tts]
  fields:
    quiet_period:
      selector:
        duration:

exhausted: *for_pools

standby: *for_pools
