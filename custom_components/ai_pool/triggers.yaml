failover: &for_pools
  target:
    entity:
      integration: ai_pool
      domain: [ai_task, conversation, stt, tts]

exhausted: *for_pools

standby: *for_pools
