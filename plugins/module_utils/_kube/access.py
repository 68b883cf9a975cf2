"""Decides which server to reach and as whom, from the auth options and what is stored."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from .._errors import UpkeepError
from . import kubeconfig
from .kubeconfig import FILE_FIELDS, Entry, KubeconfigError, NoContextError, Selection, Source
from .objects import Json

SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
_PROOFS = ({"api_key"}, {"username", "password"}, {"client_cert", "client_key"})
_IMPERSONATION = ("as", "as-uid", "as-groups", "as-user-extra")
_NOTHING_STORED = Selection("", Entry("", {}), Entry("", {}))


@dataclass(frozen=True, repr=False)
class Access:
    """`cluster` and `user` have a kubeconfig's fields. `server` is a URL with no password and no final slash."""

    server: str
    cluster: Json
    user: Entry
    context: str

    @property
    def impersonation(self) -> Json:
        return {name: value for name, value in self.user.fields.items() if name in _IMPERSONATION}


def resolve(auth: Json, environment: Mapping[str, str]) -> Access:
    """The options are laid over what is stored."""
    stored = _stored(auth, environment)
    cluster = _overlaid(stored.cluster.fields, auth, {"host": "server", "ca_cert": "certificate-authority"})
    if "validate_certs" in auth:
        cluster["insecure-skip-tls-verify"] = not auth["validate_certs"]
    user = stored.user or Entry("", {})
    is_secured = "host" in auth or bool(user.fields or cluster.keys() - {"server", "proxy-url", "extensions"})
    server, login = _server(cluster["server"], "https" if is_secured else "http")
    fields = user.fields
    if "host" not in auth and server.startswith("http:"):  # kubectl sends no stored credentials in the clear
        fields = {name: fields[name] for name in _IMPERSONATION if name in fields}
    return Access(server, cluster, user._replace(fields=_user(login | fields, auth)), stored.context)


def kubeconfig_setting(auth: Json, environment: Mapping[str, str]) -> str | Json | None:
    """The kubeconfig's content or its paths. None where the options are enough."""
    if "host" in auth and _has_proof(auth):
        return None
    if "kubeconfig" in auth:
        source: str | Json = auth["kubeconfig"]
        if not isinstance(source, str | dict) or (isinstance(source, str) and is_content(source)):
            raise UpkeepError("`kubeconfig` must be a path or a dictionary. Pass a file's text through `from_yaml`.")
        return source
    return environment.get("KUBECONFIG") or "~/.kube/config"


def unusable(auth: Json, source: str | Json, error: KubeconfigError) -> UpkeepError:
    if isinstance(source, dict):
        return UpkeepError(f"Cannot use the given kubeconfig: {error.message}")
    cause = f"{kubeconfig.shown(source)}: {error.message}"
    if "kubeconfig" in auth:
        return UpkeepError(f"Cannot use kubeconfig {cause}")
    return UpkeepError(f"Cannot use the default kubeconfig {cause} Give `kubeconfig`, or `host` with credentials.")


def _has_proof(auth: Json) -> bool:
    return any(proof <= auth.keys() for proof in _PROOFS)


def is_content(text: str) -> bool:
    return "\n" in text or text.startswith("{")


def _stored(auth: Json, environment: Mapping[str, str]) -> Selection:
    source = kubeconfig_setting(auth, environment)
    if source is None:
        return _NOTHING_STORED
    try:
        if isinstance(source, dict):
            sources = [Source(None, source)]
        else:
            sources = kubeconfig.read(kubeconfig.paths_in(source, environment))
        selection = kubeconfig.select(sources, auth.get("context"))
        server = auth.get("host") or selection.cluster.fields.get("server")
        if not server:
            raise KubeconfigError(f"cluster {selection.cluster.name} has no server.")
        if selection.user is None and not _has_proof(auth) and not server.startswith("http:"):
            raise KubeconfigError(f"context {selection.context} names a user that is not defined.")
    except KubeconfigError as error:
        if "kubeconfig" not in auth and "context" not in auth:
            # As in kubectl, the pod's own cluster comes last, and never stands in for a broken kubeconfig.
            if isinstance(error, NoContextError) and (in_pod := _service_account(environment)):
                return in_pod
            if "host" in auth:
                return _NOTHING_STORED
        raise unusable(auth, source, error) from None
    return selection


def _service_account(environment: Mapping[str, str]) -> Selection | None:
    host, port = environment.get("KUBERNETES_SERVICE_HOST"), environment.get("KUBERNETES_SERVICE_PORT")
    token, authority = f"{SERVICE_ACCOUNT}/token", f"{SERVICE_ACCOUNT}/ca.crt"
    if not (host and port and os.path.isfile(token) and os.path.isfile(authority)):  # AWX job pods mount no token
        return None
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    cluster = Entry("", {"server": server, "certificate-authority": authority})
    return Selection("", cluster, Entry("", {"tokenFile": token}))


def _server(address: str, default_scheme: str) -> tuple[str, Json]:
    """The URL, and the user name and password that were in it."""
    address = address.strip()
    try:
        url = urlsplit(address if "://" in address else f"{default_scheme}://{address}")
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0 and "@" not in url.path
    except ValueError:
        usable = False
    if not usable:
        shown = "" if "@" in address else f" {address!r}"
        raise UpkeepError(f"The API server's address{shown} is not a URL like https://host:6443.")
    login = {"username": unquote(url.username), "password": unquote(url.password or "")} if url.username else {}
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}", login


def _user(stored: Json, auth: Json) -> Json:
    options = {"client_cert": "client-certificate", "client_key": "client-key"}
    user = _overlaid(stored, auth, options | {"impersonate_user": "as", "impersonate_groups": "as-groups"})
    given = {"token": auth["api_key"]} if "api_key" in auth else {}
    if not given and {"username", "password"} <= auth.keys():
        given = {"username": auth["username"], "password": auth["password"]}
    if given:
        user = {name: value for name, value in user.items() if name not in ("token", "tokenFile", "auth-provider")}
    if "as" not in user and (extras := [name for name in _IMPERSONATION if name in user]):
        raise UpkeepError(
            f"Cannot impersonate with {' and '.join(extras)} alone. "
            "Give a user too: `impersonate_user`, or `as` in the kubeconfig."
        )
    return user | given


def _overlaid(stored: Json, auth: Json, field_of_option: Mapping[str, str]) -> Json:
    given = {field: auth[option] for option, field in field_of_option.items() if auth.get(option)}
    replaced = {FILE_FIELDS[field] for field in given if field in FILE_FIELDS}
    return {field: value for field, value in stored.items() if field not in replaced} | given
