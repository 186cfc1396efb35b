"""Who is local. No address here is looked up or connected to."""

from custom_components.ai_pool.pool.addresses import host_of, is_local
from tests.common import pool_of
from tools.providers import GEMINI
from tools.stubs import Agent

from .common import diagnostics, with_account

LOCAL = """
    127.0.0.1 http://127.8.8.8:8080/v1 ::1 http://[::1]:11434 10.1.2.3 172.16.0.1 172.31.255.1
    192.168.178.20:10300 fd12:3456::1 169.254.7.7 fe80::1 fe80::1%eth0 http://[fe80::1%25eth0]:80
    100.64.0.1 100.127.255.254 ::ffff:192.168.1.2 localhost core-whisper a0d7b954_ollama:11434
    Study.LOCAL. http://nas.lan/ pi.home.arpa host.docker.internal pc.fritz.box
    https://user:word@pc.tail1234.ts.net/v1
"""
CLOUD = """
    192.0.2.1 172.32.0.1 100.63.255.255 100.128.0.1 2001:db8::1 http://[2001:db8::1]:80
    https://models.example local.example 192.168.1.2.example my.plan nas.lan.example
    https://localhost@models.example/ https://models.example/nas.local
"""


def test_the_address_says_who_is_local():
    addresses = (LOCAL + CLOUD).split()
    assert [address for address in addresses if is_local(host_of(address))] == LOCAL.split()


async def test_with_no_address_the_integration_says_who_is_local(hass, providers):
    members = [
        await with_account(hass, Agent("url"), url="http://nas.lan:11434"),
        await with_account(hass, Agent("base_url"), base_url="http://10.0.0.2/v1"),
        await with_account(hass, Agent("host"), host=" core-whisper "),
        await with_account(hass, Agent("far"), host="models.example"),
        await with_account(hass, Agent("garbled"), url="http://[nas"),
        (await providers.add(GEMINI, "gemini", ["conversation"])).entities["conversation"],
        "conversation.home_assistant",
    ]
    pool = await pool_of(hass, *members)

    shown = [member["local"] for member in (await diagnostics(pool))["members"]]
    assert shown == [True, True, True, False, False, False, True]
