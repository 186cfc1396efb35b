"""Tell from its address whether a server is in the home. Nothing is looked up."""

from contextlib import suppress
from ipaddress import ip_address, ip_network

from yarl import URL

from homeassistant.util import network

_TAILSCALE = ip_network("100.64.0.0/10")
_LOCAL_ENDINGS = (".local", ".lan", ".home.arpa", ".internal", ".fritz.box", ".ts.net")


def host_of(address: str) -> str | None:
    """Return the host of a URL, or of a host with or without a port."""
    address = address.strip()
    if network.is_ip_address(address):
        return address
    with suppress(ValueError):
        if host := URL(address if "://" in address else f"//{address}").host:
            return host.lower().rstrip(".")
    return None


def is_local(host: str) -> bool:
    """Tell whether a host is in the home, or in its own virtual network."""
    if network.is_ip_address(host):
        return network.is_local(number := ip_address(host)) or number in _TAILSCALE
    return "." not in host or host.endswith(_LOCAL_ENDINGS)
