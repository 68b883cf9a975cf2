"""Kubeconfigs that only Ansible can find or open: those in a `files` folder, and those under Ansible Vault."""

from __future__ import annotations

import base64
import os
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._kube import access, auth, kubeconfig
from ...module_utils._kube.kubeconfig import FILE_FIELDS, VAULT_HEADER, KubeconfigError
from ...module_utils._kube.objects import Json


def for_controller(action: Any, params: Json, environment: Mapping[str, str]) -> Json:
    """Options to lay over `params`. Decrypted content is passed in memory; plain files are left to be read later."""
    options = auth.resolve(params, environment)
    source = access.kubeconfig_setting(options, environment)
    if not isinstance(source, str):
        return {}
    listed = kubeconfig.paths_in(source, environment)
    paths = [_locate(action, path) for path in listed] if "kubeconfig" in options else listed
    if any(map(_is_vaulted, paths)):
        return _embedded(action, options, source, paths, everything=False)
    return {} if paths == listed else {"kubeconfig": os.pathsep.join(paths)}


def for_host(action: Any, params: Json, environment: Mapping[str, str]) -> Json:
    """The same for a module, given the task's own variables. A path is the host's wherever the host has the file."""
    options = auth.resolve(params, environment)
    source = access.kubeconfig_setting(options, environment)
    if not isinstance(source, str) or not ("kubeconfig" in options or "KUBECONFIG" in environment):
        return {}
    listed = kubeconfig.paths_in(source, environment)
    paths = [_locate(action, path) for path in listed]
    # Never the controller's own ~/.kube/config in place of one that the host lacks.
    is_projects = any(
        os.path.isfile(path) and (not os.path.isabs(given) or _is_in_files(action, path) or _is_vaulted(path))
        for given, path in zip(listed, paths, strict=True)
    )
    if not is_projects or _host_has(action, source):
        return {}
    return _embedded(action, options, source, paths, everything=True)


def _locate(action: Any, path: str) -> str:
    if not os.path.isabs(path) and not os.path.exists(path):
        with suppress(AnsibleError):
            return str(action._find_needle("files", path))
    return path


def _is_in_files(action: Any, path: str) -> bool:
    folders = (*action._task.get_search_path(), action._loader.get_basedir())
    return any(Path(os.path.abspath(path)).is_relative_to(os.path.abspath(f"{folder}/files")) for folder in folders)


def _is_vaulted(path: str) -> bool:
    with suppress(OSError):
        if os.path.isfile(path):  # a pipe can be read only once
            with open(path, "rb") as file:
                return file.read(len(VAULT_HEADER)) == VAULT_HEADER
    return False


def _host_has(action: Any, source: str) -> bool:
    """Whether the host has one of the files, and none is vaulted."""
    names = filter(None, source.split(os.pathsep))
    words = " ".join(f"~/{shlex.quote(name[2:])}" if name[:2] == "~/" else shlex.quote(name) for name in names)
    script = (
        f'status=1; for file in {words}; do test -f "$file" || continue; status=0; '
        f'grep -q {shlex.quote("^[$]" + VAULT_HEADER.decode()[1:])} <"$file" && exit 1; done; exit $status'
    )
    return bool(action._low_level_execute_command(shlex.join(["/bin/sh", "-c", script]))["rc"] == 0)


def _embedded(action: Any, options: Json, source: str, paths: list[str], everything: bool) -> Json:
    """Only the chosen context, so that no other cluster's credentials leave the controller."""
    try:
        sources = [kubeconfig.parse(_read(action, path), path) for path in paths if os.path.exists(path)]
        chosen = kubeconfig.select(sources, options.get("context"))
        cluster = _with_files(action, chosen.cluster.fields, everything)
        user = _with_files(action, chosen.user.fields, everything) if chosen.user else None
    except KubeconfigError as error:
        raise access.unusable(options, source, error) from None
    names = (chosen.context, chosen.cluster.name, chosen.user.name if chosen.user else chosen.context)
    return {"kubeconfig": kubeconfig.single(cluster, user, *names)}


def _with_files(action: Any, fields: Json, everything: bool) -> Json:
    embedded = dict(fields)
    for file_field, data_field in FILE_FIELDS.items():
        path = fields.get(file_field, "")
        if os.path.isfile(path) if everything else _is_vaulted(path):
            data = _read(action, embedded.pop(file_field))
            if data_field == "token":
                embedded["token"] = data.decode("utf-8-sig", errors="replace")
            else:
                embedded.setdefault(data_field, base64.b64encode(data).decode())
    return embedded


def _read(action: Any, path: str) -> bytes:
    try:
        return bytes(action._loader._get_file_contents(os.path.abspath(path))[0])
    except AnsibleError as error:
        raise KubeconfigError(f"{path} cannot be {'decrypted' if _is_vaulted(path) else 'read'}: {error}") from None
