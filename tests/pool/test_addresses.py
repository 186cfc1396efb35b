import pytest

from custom_components.ai_pool.pool.addresses import host_of, is_local

LOCAL = """
    127.0.0.1 ::1 http://[::1]:8080/v1 10.0.0.5:10300 172.31.0.1 http://192.168.1.9:11434 fd12::1
    169.254.3.4 fe80::1 100.64.0.1 100.127.255.254 box core-whisper:10300 HTTP://Box.LOCAL./v1
    box.lan box.home.arpa host.docker.internal pc.fritz.box https://user:word@box.tail1.ts.net
"""
CLOUD = """
    192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1 https://example.com/box.local lan.example.com
    https://box.local@example.com example.notlocal
"""


@pytest.mark.parametrize(("addresses", "local"), [(LOCAL, True), (CLOUD, False)], ids=["in", "out"])
def test_an_address_tells_whether_a_server_is_in_the_home(addresses, local):
    assert [a for a in addresses.split() if is_local(host_of(a)) is not local] == []


@pytest.mark.parametrize("address", ["", "http://", "http://[box"])
def test_a_broken_address_has_no_host(address):
    assert host_of(address) is None
