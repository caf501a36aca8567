"""Where the class finds this PC. Nothing outside is contacted to learn that."""

import errno
import re
import socket
from ipaddress import IPv4Address

import ifaddr

from ucat.errors import UcatError

EVERY_INTERFACE = "0.0.0.0"
DEFAULT_HOST = EVERY_INTERFACE
USUAL_PORTS = range(8228, 8238)  # UCAT on a phone's keys
NOBODY_CONNECTS = (
    "If nobody can connect: put the devices on the same network as this PC, and allow Python or "
    "ucat through its firewall. A guest network keeps devices apart: use the school's own, or a "
    "phone's hotspot. Type http:// first, not https://."
)
_VIRTUAL = re.compile(r"docker|^br-|veth|virbr|virtual|vmnet|vbox|vpn|^u?tun|^tap|^wg|tailsc", re.I)


def listen(host: str | None, port: int | None) -> socket.socket:
    """With no `port`, the first of the usual ones that is free."""
    host = host or DEFAULT_HOST
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for each in USUAL_PORTS if port is None else [port]:
        try:
            listener = socket.create_server((host, each), family=family)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                continue
            why = f"ucat can't listen at {host}, port {each}: {error.strerror}."
            raise UcatError(f"{why} Name an address of this PC and a port above 1023.") from None
        # asyncio does this only for sockets of its own making. Without it, each page waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    raise UcatError(f"Port {each} is in use, perhaps by another ucat. Name another with --port.")


def urls_of(host: str, port: int) -> list[str]:
    """Of a socket that is bound there. The likeliest to work comes first."""
    hosts = _own_addresses() if host == EVERY_INTERFACE else [host]
    return [f"http://[{each}]:{port}" if ":" in each else f"http://{each}:{port}" for each in hosts]


def _own_addresses() -> list[str]:
    unlikely = {}
    for adapter in ifaddr.get_adapters():
        for each in adapter.ips:
            if isinstance(each.ip, str) and not (address := IPv4Address(each.ip)).is_loopback:
                is_virtual = bool(_VIRTUAL.search(adapter.nice_name))
                unlikely[each.ip] = address.is_link_local, is_virtual, not address.is_private
    return sorted(unlikely, key=unlikely.__getitem__) or ["127.0.0.1"]
