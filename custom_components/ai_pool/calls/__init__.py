"""The four types of call, and an attempt's own view of each: a chat log, tools, a stream."""
