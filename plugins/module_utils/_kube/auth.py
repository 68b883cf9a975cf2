"""The options that say which cluster to talk to and as whom, with their environment variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .objects import Json

_PROXY_HEADERS: Json = {
    "proxy_basic_auth": {"type": "str", "no_log": True},
    "basic_auth": {"type": "str", "no_log": True},
    "user_agent": {"type": "str"},
}

AUTH_ARGUMENT_SPEC: Json = {
    "kubeconfig": {"type": "raw"},
    "context": {"type": "str"},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
    "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
    "client_cert": {"type": "path", "aliases": ["cert_file"]},
    "client_key": {"type": "path", "aliases": ["key_file"]},
    "proxy": {"type": "str"},
    "no_proxy": {"type": "str"},
    "proxy_headers": {"type": "dict", "options": _PROXY_HEADERS},
    "persist_config": {"type": "bool"},
    "impersonate_user": {"type": "str"},
    "impersonate_groups": {"type": "list", "elements": "str"},
}


def resolve(params: Mapping[str, Any], environment: Mapping[str, str]) -> Json:
    """The auth options that have a value, from the task or else from K8S_AUTH_* variables."""
    return _resolve(AUTH_ARGUMENT_SPEC, params, environment, "K8S_AUTH_")


def _resolve(spec: Json, params: Mapping[str, Any], environment: Mapping[str, str], prefix: str) -> Json:
    resolved = {}
    for name, option in spec.items():
        value = params.get(name)
        if "options" in option:
            value = _resolve(option["options"], value or {}, environment, f"{prefix}{name.upper()}_") or None
        elif value in (None, ""):
            texts = (environment.get(prefix + spelling.upper()) for spelling in (name, *option.get("aliases", ())))
            value = next((_typed(text, option["type"]) for text in texts if text), None)
        if value is not None:
            resolved[name] = value
    return resolved


def _typed(text: str, kind: str) -> Any:
    if kind == "bool":
        return text.lower() not in ("0", "false", "no")
    return text.split(",") if kind == "list" else text
