"""Runs a kubeconfig's credential plugin, by the protocol client.authentication.k8s.io."""

from __future__ import annotations

import base64
import json
import math
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from urllib.parse import urlsplit

from .._errors import UpkeepError
from . import kubeconfig
from .access import Access
from .connection import KeyPair
from .credentials import Credential, bearer
from .objects import Json

TIMEOUT_SECONDS = 60.0
_CLUSTER_EXTENSION = "client.authentication.k8s.io/exec"
_STDERR_CHARACTERS = 2000
_SECRET_NAME = re.compile(r"(secret|token|passw(or)?d|key)$", re.IGNORECASE)
_SECRET_TEXT = re.compile(
    r"""eyJ[\w-]+\.[\w-]+\.[\w-]*                     # a JSON web token
      | (?:(?<=[Tt]oken":)|(?<=[Ss]ecret":)|(?<=[Pp]assword":))\s*"[^"]*"
      | (?:(?<=[Tt]oken=)|(?<=[Ss]ecret=)|(?<=[Pp]assword=))[^\s&]+
      | (?<=Bearer\ )[\w.~+/=-]{16,}
      | (?<=://)[^/\s@]+(?=@)                         # the login in a URL
      | -----BEGIN[ A-Z]*KEY-----.*?(?:KEY-----|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_PRINTED_TOKEN = re.compile(r"""(?:\A|token"?:)\s*"?([\w.~+/=-]{8,})(?:"|\s*$)""", re.MULTILINE)


class _PluginError(Exception):
    """Its text follows the plugin's name."""


def run(access: Access, environment: Mapping[str, str]) -> Credential:
    plugin: Json = access.user.fields["exec"]
    if not plugin.keys() >= {"command", "apiVersion"}:
        raise UpkeepError(f"The credential plugin of user {access.user.name} needs a command and an apiVersion.")
    own = {variable["name"]: variable.get("value", "") for variable in plugin.get("env", ()) if "name" in variable}
    variables = {**environment, **own, "KUBERNETES_EXEC_INFO": json.dumps(_request(access), default=str)}
    # It is looked up before its own variables apply.
    command = [shutil.which(plugin["command"], path=environment.get("PATH")) or plugin["command"]]
    command += plugin.get("args", ())
    # Not a pipe: a plugin may leave a browser or an agent behind, which would keep that open.
    with tempfile.TemporaryFile() as stderr:
        output = b""
        try:
            if plugin.get("interactiveMode") == "Always":
                raise _PluginError("has interactiveMode Always, and a task has no terminal. Use IfAvailable")
            exit_code, output = _execute(command, variables, stderr.fileno())
            if exit_code:
                raise _PluginError(f"failed with exit code {exit_code}")
            return _credential(output, plugin["apiVersion"])
        except _PluginError as error:
            stderr.seek(0)
            secrets = [*_secrets_given(command, variables), *_PRINTED_TOKEN.findall(output.decode(errors="replace"))]
            said = _without_secrets(stderr.read().decode(errors="replace"), secrets).strip()
            summary = f"The credential plugin {plugin['command']} of user {access.user.name} {error}."
            lines = (summary, said[-_STDERR_CHARACTERS:], plugin.get("installHint", "").strip())
            raise UpkeepError("\n".join(filter(None, lines))) from None


def _request(access: Access) -> Json:
    plugin, cluster = access.user.fields["exec"], access.cluster
    spec: Json = {"interactive": False}
    if plugin.get("provideClusterInfo"):
        extensions = {item.get("name"): item.get("extension") for item in cluster.get("extensions", ())}
        authority = kubeconfig.content(cluster, "certificate-authority") or b""
        details = {
            **{name: cluster.get(name) for name in ("tls-server-name", "insecure-skip-tls-verify", "proxy-url")},
            "server": cluster["server"] if urlsplit(cluster["server"]).netloc else access.server,
            "certificate-authority-data": base64.b64encode(authority).decode(),
        }
        spec["cluster"] = {name: value for name, value in details.items() if value}
        spec["cluster"]["config"] = extensions.get(_CLUSTER_EXTENSION)
    return {"kind": "ExecCredential", "apiVersion": plugin["apiVersion"], "spec": spec}


def _execute(command: list[str], variables: Mapping[str, str], stderr: int) -> tuple[int, bytes]:
    try:
        done = subprocess.run(
            command,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise _PluginError("was not found") from None
    except (OSError, ValueError) as error:
        raise _PluginError(f"cannot be run: {getattr(error, 'strerror', error)}") from None
    except subprocess.TimeoutExpired:
        raise _PluginError(
            f"gave no answer in {TIMEOUT_SECONDS:.0f} s. If it waits for a login, log in with kubectl first"
        ) from None
    return done.returncode, done.stdout


def _credential(output: bytes, api_version: str) -> Credential:
    """No message quotes the output, which holds the credential."""
    try:
        answer = kubeconfig.first_document(output)
        if answer["apiVersion"] != api_version:
            raise _PluginError(f"answered with {answer['apiVersion']}, and the kubeconfig asks for {api_version}")
        status = answer.get("status") or {}
        token, certificate, key = (status.get(name) for name in ("token", "clientCertificateData", "clientKeyData"))
        if not (token or certificate) or bool(certificate) != bool(key):
            raise _PluginError("gave neither a token nor a certificate with its key")
        return Credential(
            bearer(token) if token else None,
            KeyPair(certificate.encode(), key.encode()) if certificate and key else None,
            _seconds(status.get("expirationTimestamp")),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _PluginError("printed something other than an ExecCredential") from None


def _seconds(timestamp: object) -> float:
    if not timestamp:
        return math.inf
    # Python 3.10 reads neither a Z nor nanoseconds.
    return datetime.fromisoformat(re.sub(r"\.\d+", "", str(timestamp)).replace("Z", "+00:00")).timestamp()


def _without_secrets(text: str, secrets: list[str]) -> str:
    """A plugin that traces or complains may repeat what it was given, or what it got."""
    for value in sorted(secrets, key=len, reverse=True):
        text = text.replace(value, "********") if len(value) > 3 else text
    return _SECRET_TEXT.sub("********", text)


def _secrets_given(command: list[str], variables: Mapping[str, str]) -> Iterator[str]:
    yield from (value for name, value in variables.items() if _SECRET_NAME.search(name))
    for argument, following in zip(command, [*command[1:], ""], strict=True):
        flag, is_joined, value = argument.partition("=")
        if flag.startswith("-") and _SECRET_NAME.search(flag):
            yield value if is_joined else following
