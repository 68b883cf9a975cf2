"""From auth options to a connection pool and request headers, by way of the `kubernetes` library."""

from __future__ import annotations

import ipaddress
import os
import ssl
import tempfile
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ansible.module_utils.basic import missing_required_lib

from .._errors import UpkeepError
from .objects import FIELD_MANAGER, Json

# Imported with the action plugin, which Ansible loads before it forks: a playbook pays once, not for each task.
try:
    import urllib3
    import yaml
    from kubernetes import config as kube_config
    from kubernetes.client import Configuration
    from kubernetes.client.rest import RESTClientObject
except ImportError as error:
    MISSING_LIBRARY: ImportError | None = error
else:
    MISSING_LIBRARY = None

MAX_CONNECTIONS = 16
_SETTINGS = {
    "host": "host",
    "validate_certs": "verify_ssl",
    "ca_cert": "ssl_ca_cert",
    "client_cert": "cert_file",
    "client_key": "key_file",
    "proxy": "proxy",
}


class Credentials:
    def __init__(self, auth: Json, environment: Mapping[str, str]) -> None:
        if MISSING_LIBRARY:
            raise UpkeepError(missing_required_lib("kubernetes")) from MISSING_LIBRARY
        self._auth = auth
        # The library copies embedded keys to files, and a forked worker never runs its exit handler.
        with tempfile.TemporaryDirectory() as folder:
            self._configuration = _load(auth, environment, folder)
            self.pool = _pool(self._configuration, auth, environment)
        self.host: str = self._configuration.host.rstrip("/")

    def headers(self) -> Any:
        headers = urllib3.HTTPHeaderDict({"User-Agent": FIELD_MANAGER})
        if authorization := self._authorization():
            headers["Authorization"] = authorization
        if user := self._auth.get("impersonate_user"):
            headers["Impersonate-User"] = user
        for group in self._auth.get("impersonate_groups", ()):
            headers.add("Impersonate-Group", group)
        return headers

    def _authorization(self) -> str | None:
        auth, configuration = self._auth, self._configuration
        if "api_key" in auth:
            return f"Bearer {auth['api_key'].strip()}"
        if "username" in auth and "password" in auth:
            return str(urllib3.make_headers(basic_auth=f"{auth['username']}:{auth['password']}")["authorization"])
        if configuration.refresh_api_key_hook:
            configuration.refresh_api_key_hook(configuration)
        # The key's name differs between releases of the library.
        token: str | None = configuration.api_key.get("BearerToken") or configuration.api_key.get("authorization")
        return token and token.strip()


def _load(auth: Json, environment: Mapping[str, str], folder: str) -> Any:
    configuration = Configuration()
    configuration.proxy = None
    proofs = ({"api_key"}, {"username", "password"}, {"client_cert", "client_key"})
    if not ("host" in auth and any(proof <= auth.keys() for proof in proofs)):
        try:
            _load_stored(configuration, auth, environment, folder)
        except (kube_config.ConfigException, yaml.YAMLError, OSError, ValueError, TypeError, AttributeError) as error:
            if "host" not in auth or "kubeconfig" in auth or "context" in auth:
                raise UpkeepError(_unusable(auth, error)) from None
    for option, setting in _SETTINGS.items():
        if option in auth:
            setattr(configuration, setting, auth[option])
    if "://" not in configuration.host:
        configuration.host = f"https://{configuration.host}"
    return configuration


def _load_stored(configuration: Any, auth: Json, environment: Mapping[str, str], folder: str) -> None:
    source = auth.get("kubeconfig")
    if source is None and "context" not in auth and "KUBERNETES_SERVICE_HOST" in os.environ:
        try:
            kube_config.load_incluster_config(configuration)
            return
        except kube_config.ConfigException:
            pass  # AWX job pods mount no token
    options = {
        "context": auth.get("context"),
        "client_configuration": configuration,
        "persist_config": auth.get("persist_config", False),
        "temp_file_path": folder,
    }
    if isinstance(source, dict):
        kube_config.load_kube_config_from_dict(source, **options)
    else:
        kube_config.load_kube_config(source or environment.get("KUBECONFIG") or "~/.kube/config", **options)


def _unusable(auth: Json, error: Exception) -> str:
    source = auth.get("kubeconfig")
    if source is None:
        name = "the default kubeconfig"
    else:
        name = f"kubeconfig {source}" if isinstance(source, str) and "\n" not in source else "the given kubeconfig"
    # A parser's message quotes the file, which holds keys.
    cause = str(error) if isinstance(error, (kube_config.ConfigException, OSError)) else "it is not a kubeconfig file."
    return f"Cannot use {name}: {cause} Give `kubeconfig`, or `host` with credentials."


def _pool(configuration: Any, auth: Json, environment: Mapping[str, str]) -> Any:
    context = _tls_context(configuration)
    configuration.ssl_ca_cert = configuration.cert_file = configuration.key_file = None
    configuration.proxy = _proxy(configuration, auth, environment)
    configuration.no_proxy = None
    if "proxy_headers" in auth:
        configuration.proxy_headers = urllib3.make_headers(**auth["proxy_headers"])
    configuration.connection_pool_maxsize = MAX_CONNECTIONS
    pool = RESTClientObject(configuration).pool_manager
    pool.connection_pool_kw.update(ssl_context=context, ca_certs=None)
    return pool


def _tls_context(configuration: Any) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if not configuration.verify_ssl:
            context.check_hostname = False
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        elif configuration.ssl_ca_cert:
            context.load_verify_locations(configuration.ssl_ca_cert)
        else:
            context.load_default_certs()
    except OSError as error:
        raise UpkeepError(f"Cannot load the CA certificate {configuration.ssl_ca_cert}: {error}") from None
    try:
        if configuration.cert_file:
            context.load_cert_chain(configuration.cert_file, configuration.key_file)
    except OSError as error:
        raise UpkeepError(
            f"Cannot load the client certificate {configuration.cert_file} and its key: {error}"
        ) from None
    return context


def _proxy(configuration: Any, auth: Json, environment: Mapping[str, str]) -> str | None:
    """Chosen here because releases of the library disagree on the variables."""

    def variable(name: str) -> str:
        return environment.get(name.upper()) or environment.get(name, "")

    server = urlsplit(configuration.host)
    exceptions = (auth.get("no_proxy") or variable("no_proxy")).lower().replace(",", " ").split()
    if any(_covers(exception, server.hostname or "", server.netloc) for exception in exceptions):
        return None
    return configuration.proxy or variable(f"{server.scheme}_proxy") or None


def _covers(exception: str, host: str, host_and_port: str) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(exception, strict=False)
    except ValueError:
        return exception in ("*", host_and_port) or f".{host}".endswith("." + exception.lstrip("*."))
