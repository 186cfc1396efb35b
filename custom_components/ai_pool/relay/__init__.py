"""An attempt's own view of the call: its chat log, its tools, its input stream."""
