"""Connections to one server: TLS, and the way through a proxy."""

from __future__ import annotations

import os
import ssl
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ansible.module_utils.basic import missing_required_lib

from .._errors import UpkeepError
from . import kubeconfig, proxy
from .objects import Json

# Imported with the action plugin, which Ansible loads before it forks: a playbook pays once, not for each task.
with suppress(ImportError):  # Transport names the missing library
    import urllib3

MAX_CONNECTIONS = 16
_CONNECT_SECONDS = 10.0
_READ_SECONDS = 70.0  # the API server gives up on a request after 60


class KeyPair(NamedTuple):
    certificate: bytes
    key: bytes


class Connection:
    """`cluster` has a kubeconfig's fields for TLS and the proxy. Threads can share one."""

    def __init__(
        self, server: str, cluster: Json, key_pair: KeyPair | None, auth: Json, environment: Mapping[str, str]
    ) -> None:
        url = urlsplit(server)
        self.proxy = proxy.choose(server, cluster.get("proxy-url"), auth, environment)
        options: Json = {"maxsize": MAX_CONNECTIONS}
        if cluster.get("insecure-skip-tls-verify"):
            options["cert_reqs"] = "CERT_NONE"
        if url.scheme == "https":
            options["ssl_context"] = _tls_context(cluster, key_pair, environment)
            options["server_hostname"] = cluster.get("tls-server-name")
        manager: Any
        if self.proxy is None:
            manager = urllib3.PoolManager(**options)
        elif self.proxy.url.startswith("socks"):
            manager = _through_socks(self.proxy, options)
        else:
            if self.proxy.url.startswith("https:"):
                options["proxy_ssl_context"] = _tls_context(cluster, key_pair, environment, with_system_roots=True)
            manager = urllib3.ProxyManager(self.proxy.url, proxy_headers=_proxy_headers(self.proxy, auth), **options)
        # The pool and not its manager, which would join repeated headers, such as Impersonate-Group, into one.
        self._pool = manager.connection_from_url(server)
        is_forwarded = url.scheme == "http" and isinstance(manager, urllib3.ProxyManager)
        self._prefix = server if is_forwarded else url.path

    def request(
        self,
        method: str,
        path: str,
        headers: Any,
        body: bytes | None = None,
        stream: bool = False,
        seconds: float = _READ_SECONDS,
    ) -> Any:
        return self._pool.request(
            method,
            self._prefix + path,
            body=body,
            headers=headers,
            retries=False,
            redirect=False,
            assert_same_host=False,
            preload_content=not stream,
            timeout=urllib3.Timeout(connect=min(_CONNECT_SECONDS, seconds), read=seconds),
        )


def _proxy_headers(through: proxy.Proxy, auth: Json) -> dict[str, str]:
    login = {"proxy_basic_auth": as_header(f"{through.username}:{through.password}")} if through.username else {}
    headers = urllib3.make_headers(**login | auth.get("proxy_headers", {}))
    return {name.title(): value for name, value in headers.items()}


def as_header(text: str) -> str:
    """Python sends a header as Latin-1, and Go reads it as UTF-8."""
    return text.encode().decode("latin-1")


def _through_socks(through: proxy.Proxy, options: Json) -> Any:
    try:
        import socks  # type: ignore[import-untyped]  # noqa: F401
    except ImportError:
        raise UpkeepError(missing_required_lib("PySocks", reason="for a SOCKS proxy")) from None
    from urllib3.contrib.socks import SOCKSProxyManager

    # As in Go, the proxy looks the server's name up.
    url = through.url.replace("socks5:", "socks5h:")
    return SOCKSProxyManager(url, through.username, through.password, **options)


def _tls_context(
    cluster: Json, key_pair: KeyPair | None, environment: Mapping[str, str], with_system_roots: bool = False
) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # as in Go, the CA need not be a root
    if cluster.get("insecure-skip-tls-verify"):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    else:
        if authority := kubeconfig.content(cluster, "certificate-authority"):
            name = cluster.get("certificate-authority", "in the kubeconfig")
            with _as_file(authority, f"the CA certificate {name}") as path:
                context.load_verify_locations(path)
        if with_system_roots or not authority:
            _trust_system_roots(context, environment)
    if key_pair:
        with _as_file(b"\n".join(key_pair), "the client certificate and its key") as path:
            context.load_cert_chain(path, password="")  # or OpenSSL would ask on the terminal
    return context


def _trust_system_roots(context: ssl.SSLContext, environment: Mapping[str, str]) -> None:
    context.load_default_certs()
    # OpenSSL reads these from the process, which lacks the task's `environment`.
    for variable, argument in (("SSL_CERT_FILE", "cafile"), ("SSL_CERT_DIR", "capath")):
        if (path := environment.get(variable)) and path != os.environ.get(variable):
            with suppress(OSError):
                context.load_verify_locations(**{argument: path})


@contextmanager
def _as_file(pem: bytes, name: str) -> Iterator[str]:
    """Python loads keys from files only. This one is private, and lasts as long as the loading."""
    try:
        with tempfile.NamedTemporaryFile() as file:
            file.write(pem)
            file.flush()
            yield file.name
    except OSError as error:
        raise UpkeepError(f"Cannot load {name}: {error}") from None
