"""Every socket and interface here is a mock."""

import errno
from unittest.mock import Mock

import pytest
from ifaddr import IP, Adapter

from ucat.errors import UcatError
from ucat.web import addresses


def test_the_rooms_own_network_comes_first(monkeypatch):
    found = {
        "lo": "127.0.0.1",
        "eth0": "169.254.7.7",
        "docker0": "172.17.0.1",
        "VirtualBox Host-Only": "192.168.56.1",
        "six": ("fe80::1", 0, 2),
        "Wi-Fi": "10.4.0.23",
    }
    adapters = [Adapter(name, name, [IP(ip, 24, name)]) for name, ip in found.items()]
    monkeypatch.setattr("ifaddr.get_adapters", lambda: adapters)
    hosts = ["10.4.0.23", "172.17.0.1", "192.168.56.1", "169.254.7.7"]
    assert addresses.urls_of("0.0.0.0", 80) == [f"http://{host}:80" for host in hosts]
    assert addresses.urls_of("::1", 80) == ["http://[::1]:80"]
    del adapters[1:]
    assert addresses.urls_of("0.0.0.0", 80) == ["http://127.0.0.1:80"]


def test_only_the_usual_port_gives_way_to_the_next(monkeypatch):
    in_use = OSError(errno.EADDRINUSE, "In use")
    create = Mock(side_effect=[in_use, Mock(), in_use])
    monkeypatch.setattr("socket.create_server", create)
    addresses.listen(None, None)
    with pytest.raises(UcatError, match="Port 9000 is in use"):
        addresses.listen(None, 9000)
    assert [call.args[0][1] for call in create.call_args_list] == [8228, 8229, 9000]
