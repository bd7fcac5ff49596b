"""Serving the local network: this computer's addresses there, and the code that lets one in."""

import secrets
import socket
from dataclasses import dataclass, field
from ipaddress import IPv4Address

import psutil
import segno

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
LETTERS, LENGTH = "abcdefghjkmnpqrstuvwxyz23456789", 8
"""None is easily read as another."""
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "wg", "tailscale")
"""How the names of interfaces begin that lead to containers and tunnels, and not to the room."""


def new_code() -> str:
    return "".join(secrets.choice(LETTERS) for _ in range(LENGTH))


@dataclass(frozen=True)
class Invitation:
    addresses: tuple[str, ...]
    """This computer's. The first is the one to show."""
    code: str = field(default_factory=new_code)

    def link(self, port: int | str, address: str | None = None) -> str:
        return f"http://{address or self.addresses[0]}:{port}/?code={self.code}"

    def picture(self, port: int | str) -> segno.QRCode:
        return segno.make_qr(self.link(port))

    def admits(self, code: str) -> bool:
        return secrets.compare_digest(code.strip().lower().encode(), self.code.encode())


def own_addresses() -> tuple[str, ...]:
    """The likeliest to be the class's network comes first. Listing them sends nothing."""
    states = psutil.net_if_stats()
    found = [
        (name.lower().startswith(VIRTUAL), ip.is_link_local, not ip.is_private, str(ip))
        for name, addresses in psutil.net_if_addrs().items()
        if name in states and states[name].isup
        for each in addresses
        if each.family == socket.AF_INET and not (ip := IPv4Address(each.address)).is_loopback
    ]
    return tuple(address for *_, address in sorted(found))
