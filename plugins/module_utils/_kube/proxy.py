"""Which proxy a server is reached through. The variables follow the rules of Go, and so of kubectl."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from .._errors import UpkeepError
from .objects import Json

_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


class Proxy(NamedTuple):
    """`url` has no password, so that no message that quotes it can."""

    url: str
    username: str | None = None
    password: str | None = None


def choose(server: str, proxy_url: str | None, auth: Json, environment: Mapping[str, str]) -> Proxy | None:
    """The option `proxy`, or else the kubeconfig's `proxy-url`, or else the variable for the server's scheme."""

    def variable(name: str) -> str:
        return environment.get(name.upper()) or environment.get(name, "")

    url = urlsplit(server)
    host, port = url.hostname or "", url.port or _PORTS[url.scheme]
    exceptions = variable("no_proxy").split(",")
    if "proxy" in auth:
        chosen, origin = auth["proxy"], "The option `proxy`"
        exceptions = _loosely(variable("no_proxy"))
    elif proxy_url:
        chosen, origin, exceptions = proxy_url, "The kubeconfig's proxy-url", []
    else:
        chosen, origin = "" if _is_loopback(host) else variable(f"{url.scheme}_proxy"), f"{url.scheme.upper()}_PROXY"
    if "no_proxy" in auth:
        exceptions = _loosely(auth["no_proxy"])
    return _parse(chosen, origin) if chosen and not _is_excepted(host, port, exceptions) else None


def _loosely(exceptions: str) -> list[str]:
    """Beside the task's own options, spaces separate too, and `.example.com` covers example.com itself."""
    return [entry if entry == "*" else entry.lstrip("*.") for entry in exceptions.replace(",", " ").split()]


def _parse(text: str, origin: str) -> Proxy:
    with suppress(ValueError):
        url = urlsplit(text.strip() if "://" in text else f"http://{text.strip()}")
        # An @ further on ends a password with an unescaped / ? or #, whose start would pass for the host.
        if url.scheme in _PORTS and url.hostname and "@" not in url.path + url.query + url.fragment:
            host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
            login = (unquote(url.username), unquote(url.password or "")) if url.username else ()
            return Proxy(f"{url.scheme}://{host}:{url.port or _PORTS[url.scheme]}", *login)
    raise UpkeepError(
        f"{origin} is not an http, https or socks5 URL. Special characters in its password must be percent-encoded."
    )


def _address(host: str) -> Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _is_excepted(host: str, port: int, exceptions: Iterable[str]) -> bool:
    return any(_covers(exception.strip().lower(), host, port) for exception in exceptions)


def _covers(exception: str, host: str, port: int) -> bool:
    address = _address(host)
    if exception == "*":
        return True
    if "/" in exception:
        try:
            return address is not None and address in ipaddress.ip_network(exception, strict=False)
        except ValueError:
            return False
    if with_port := re.fullmatch(r"(?:\[(.*)\]|([^:]*)):(\d*)", exception):
        if with_port[3] not in ("", str(port)):
            return False
        exception = with_port[1] or with_port[2] or ""
    if address or not exception:
        return address is not None and address == _address(exception)
    if exception.startswith((".", "*.")):
        return host.endswith(exception.removeprefix("*"))
    return f".{host}".endswith(f".{exception}")
