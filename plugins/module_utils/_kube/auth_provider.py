"""A kubeconfig's `auth-provider`: OpenID Connect, and the `gcp` of kubectl before 1.26."""

from __future__ import annotations

import json
import math
import os
import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus, urlencode, urlsplit

from .._errors import UpkeepError
from . import kubeconfig
from .access import Access
from .connection import Connection
from .credentials import Credential, basic, bearer, claims
from .kubeconfig import Entry
from .objects import Json

with suppress(ImportError):  # Transport names the missing library
    import yaml
    from urllib3.exceptions import HTTPError

_MARGIN_SECONDS = 10.0  # so that a token does not expire on its way


class AuthProvider:
    """Keeps refreshed tokens for as long as the task lasts: an issuer may accept each refresh token only once."""

    def __init__(self, access: Access, auth: Json, environment: Mapping[str, str]) -> None:
        self._user, self._auth, self._environment = access.user, auth, environment
        self._name = access.user.fields["auth-provider"].get("name")
        self._config: Json = dict(access.user.fields["auth-provider"].get("config", {}))

    def credential(self) -> Credential:
        before = dict(self._config)
        if self._name not in ("oidc", "gcp"):
            raise self._failure("kubectl no longer has it either. Use a credential plugin (`exec`)")
        credential = self._oidc() if self._name == "oidc" else self._gcp()
        changes = {name: value for name, value in self._config.items() if before.get(name) != value}
        if changes and self._auth.get("persist_config") and self._user.path:
            _save(self._user, Path(self._user.path).resolve(), changes)
        return credential

    def _failure(self, cause: str) -> UpkeepError:
        return UpkeepError(f"The auth-provider {self._name} of user {self._user.name} gives no token: {cause}.")

    def _oidc(self) -> Credential:
        if self._id_token_expiry() <= time.time():
            if missing := [
                name for name in ("refresh-token", "idp-issuer-url", "client-id") if name not in self._config
            ]:
                raise self._failure(f"it has no valid id-token, and no {' or '.join(missing)} to get one")
            self._refresh()
        return Credential(bearer(self._config["id-token"]), expiry=self._id_token_expiry())

    def _id_token_expiry(self) -> float:
        token = claims(self._config.get("id-token", ""))
        expiry = 0 if token is None else token.get("exp", math.inf)
        return expiry - _MARGIN_SECONDS if isinstance(expiry, int | float) else 0

    def _refresh(self) -> None:
        config = self._config
        _, issuer = self._ask(config["idp-issuer-url"].rstrip("/") + "/.well-known/openid-configuration")
        if not isinstance(endpoint := issuer.get("token_endpoint"), str):
            raise self._failure("its issuer names no token_endpoint")
        client = {"client_id": config["client-id"], "client_secret": config.get("client-secret", "")}
        form = {"grant_type": "refresh_token", "refresh_token": config["refresh-token"]}
        # Issuers take the client's secret either in a header or in the form.
        status, answer = self._ask(endpoint, form, {"Authorization": basic(*map(quote_plus, client.values()))})
        if status != 200:
            status, answer = self._ask(endpoint, form | {name: value for name, value in client.items() if value})
        if not isinstance(answer.get("id_token"), str):
            raise self._failure(f"its issuer did not refresh it ({answer.get('error', status)}). Log in again")
        config["id-token"] = answer["id_token"]
        config["refresh-token"] = answer.get("refresh_token") or config["refresh-token"]

    def _ask(self, address: str, form: Json | None = None, headers: Json | None = None) -> tuple[int, Json]:
        trust = {name[4:]: value for name, value in self._config.items() if name.startswith("idp-certificate-")}
        try:
            url = urlsplit(address)
            if url.scheme not in ("http", "https"):
                raise self._failure(f"{address} is not a URL")
            response = Connection(f"{url.scheme}://{url.netloc}", trust, None, {}, self._environment).request(
                "POST" if form else "GET",
                url._replace(scheme="", netloc="").geturl(),
                {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})},
                urlencode(form).encode() if form else None,
            )
        except (HTTPError, ValueError) as error:
            raise self._failure(f"no answer from {address} ({error})") from None
        with suppress(ValueError, TypeError):
            return response.status, dict(json.loads(response.data))
        return response.status, {}

    def _gcp(self) -> Credential:
        from kubernetes.client import Configuration
        from kubernetes.config.kube_config import KubeConfigLoader

        user = {"auth-provider": {"name": "gcp", "config": self._config}}  # the loader refreshes it in place
        try:
            loader = KubeConfigLoader(kubeconfig.single({}, user))
            loader.load_and_set(Configuration())
            expiry: Any = getattr(loader, "expiry", None)
            return Credential(bearer(self._config["access-token"]), expiry=expiry.timestamp() if expiry else math.inf)
        except Exception as error:  # Google's libraries have families of their own, and may quote a token
            raise self._failure(f"{type(error).__name__}. Use the plugin gke-gcloud-auth-plugin") from None


def _save(user: Entry, path: Path, changes: Json) -> None:
    """Into the file as it is now, and in one step, so that a kill cannot leave half of it."""
    try:
        config = kubeconfig.parse(path.read_bytes(), str(path)).config
        for item in config["users"]:
            if str(item["name"]) == user.name:
                provider = item["user"]["auth-provider"]
                provider["config"] = (provider.get("config") or {}) | changes
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft, status = Path(folder, path.name), path.stat()
            draft.write_text(yaml.safe_dump(config, sort_keys=False))
            shutil.copymode(path, draft)
            with suppress(PermissionError):
                os.chown(draft, status.st_uid, status.st_gid)
            draft.replace(path)
    except (OSError, LookupError, TypeError) as error:
        raise UpkeepError(f"Cannot save the refreshed token to {path} (persist_config): {error}") from None
