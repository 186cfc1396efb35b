"""Stand-in providers on 127.0.0.1, for the real Gemini, OpenAI, Ollama and Wyoming integrations.

Their refusals imitate each provider's error format. They are not captures of live traffic.
"""

from .http import HttpStandIn
from .script import HOST, Reply, Script
from .wyoming import WyomingStandIn

__all__ = ["HOST", "HttpStandIn", "Reply", "Script", "WyomingStandIn"]
