"""Stand-in providers on 127.0.0.1, for Home Assistant's real provider integrations.

Their refusals imitate each provider's error format. They are not captures of live traffic.
LiteLLM's environment uses them too, so they import nothing from outside this folder but aiohttp.
Only `wyoming.py` needs its own library.
"""

from .http import HttpStandIn
from .script import HOST, Limit, Raw, Reply, Script

__all__ = ["HOST", "HttpStandIn", "Limit", "Raw", "Reply", "Script"]
