"""Writes the recycler's pod template and points a controller manager at it."""

from __future__ import annotations

import codecs
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, ClassVar

from ansible import template
from ansible.errors import AnsibleError

from ..module_utils._errors import UpkeepError
from ..module_utils._manifest.json_types import to_json_types
from ..module_utils._manifest.limits import Budget
from ..plugin_utils._actions.base import ControllerAction
from ..plugin_utils._components.recycler import diff
from ..plugin_utils._components.recycler.builtin import render
from ..plugin_utils._components.recycler.configs.base import PLUGINS, ControllerConfig
from ..plugin_utils._components.recycler.configs.load import load_config
from ..plugin_utils._components.recycler.configs.master import MasterConfig
from ..plugin_utils._components.recycler.dest import check_dest
from ..plugin_utils._components.recycler.validation import require_usable, review
from ..plugin_utils._host.files import HostFiles
from ..plugin_utils._host.yaml_text import dump

VALUES = ("image", "command", "namespace", "service_account")
ATTRIBUTES = ("owner", "group", "seuser", "serole", "setype", "selevel", "attributes")


class ActionModule(ControllerAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "dest": {"type": "str", "required": True},
        **{name: {"type": "str"} for name in (*VALUES, *ATTRIBUTES, "src", "controller_config")},
        "command": {"type": "list", "elements": "str"},
        "mode": {"type": "raw"},
        "definition": {"type": "raw"},
        "volume_plugins": {"type": "list", "elements": "str", "choices": list(PLUGINS), "default": list(PLUGINS)},
        "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    }
    _requires_connection = True

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, dest = HostFiles(self, task_vars), self._absolute("dest")
        config = None
        if params["controller_config"] is not None:
            name = self._absolute("controller_config")
            config = load_config(name, host.require(name))
        if not params["volume_plugins"]:
            raise UpkeepError("volume_plugins is empty. Name nfs, hostpath or both.")
        check_dest(dest, config)
        try:
            if params["state"] == "present":
                result = self._present(host, dest, config, self._pod_text(config, task_vars))
            else:
                result = self._absent(host, dest, config)
        except UpkeepError as error:
            error.fields["changed"] = host.changed
            raise
        if not self._task.diff:
            del result["diff"]
        return {**result, "changed": host.changed, "dest": dest}

    def _present(self, host: HostFiles, dest: str, config: ControllerConfig | None, text: str) -> dict[str, Any]:
        source = self.params["src"] or ("the built-in pod" if self.params["definition"] is None else "definition")
        found = require_usable(text, source)
        for doubt in found.doubts:
            self.warn(f"{source}: {doubt}.")
        edited = config and config.edited(dest, point=self.params["volume_plugins"])
        before = host.read(dest, errors="surrogateescape")
        attributes = {name: self.params[name] for name in ("mode", *ATTRIBUTES) if self.params[name] is not None}
        if before is None:
            host.make_folder_for(dest)
            attributes.setdefault("mode", "0644")
        host.write(dest, text, **attributes)
        if edited and edited != config:
            host.write(edited.file.name, edited.file.text)
        return {
            "msg": "Whether the cluster admits the pod was not checked: this module has no API access. The role has.",
            "restart_required": edited != config or before is None or review(before, dest).pod != found.pod,
            "diff": diff.of_text(dest, before, text) + diff.of_config(config, edited),
        }

    def _absent(self, host: HostFiles, dest: str, config: ControllerConfig | None) -> dict[str, Any]:
        flags = config.flags() if config else {}
        ours = [plugin for plugin, path in flags.items() if config and dest in (path, config.host_path(path))]
        dropped = [plugin for plugin in ours if plugin in self.params["volume_plugins"]]
        edited = config and config.edited(dest, drop=dropped)
        before = host.read(dest, errors="surrogateescape")
        if edited and edited != config:
            host.write(edited.file.name, edited.file.text)
        changes = diff.of_config(config, edited)
        if dropped != ours:
            self.warn(f"{dest} stays, because the other volume plugin's flag still names it.")
        elif before is not None:
            host.remove(dest)
            changes += diff.of_text(dest, before, None)
        return {"restart_required": edited != config, "diff": changes}

    def _absolute(self, option: str) -> str:
        path: str = self.params[option]
        if not path.startswith("/") or path.endswith("/") or not path.isprintable():
            raise UpkeepError(f"{option} must be the absolute path of a file on the host, not {path!r}.")
        return posixpath.normpath("/" + path.lstrip("/"))

    def _pod_text(self, config: ControllerConfig | None, task_vars: dict[str, Any]) -> str:
        own = [name for name in ("src", "definition") if self.params[name] is not None]
        values = {name: self.params[name] for name in VALUES if self.params[name] is not None}
        if own and len(own) + len(values) > 1:
            raise UpkeepError(f"{own[0]} gives the whole pod, so it excludes {', '.join([*own[1:], *values])}.")
        if self.params["src"] is not None:
            return self._rendered(self.params["src"], task_vars)
        if (definition := self.params["definition"]) is not None:
            return (
                definition if isinstance(definition, str) else dump(to_json_types(definition, "definition", Budget()))
            )
        if isinstance(self._task.args.get("command"), str):
            values["command"] = ["/bin/sh", "-c", str(self._task.args["command"])]
        return render(isinstance(config, MasterConfig), **values)

    def _rendered(self, src: str, task_vars: dict[str, Any]) -> str:
        # Only trusted text is templated from ansible-core 2.19; before, JSON output would be made a dict.
        trust = getattr(template, "trust_as_template", None)
        call = "{{ lookup('ansible.builtin.template', __src" + ("" if trust else ", convert_data=false") + ") }}"
        try:
            with self._in_utf8(src) as path:
                templar = self._templar.copy_with_new_env(available_variables={**task_vars, "__src": path})
                text = templar.template(trust(call)) if trust else templar.template(call, convert_data=False)
        except (AnsibleError, OSError) as error:
            raise UpkeepError(f"Cannot render {src}: {error}") from None
        return str(to_json_types(text or "", src, Budget()))

    @contextmanager
    def _in_utf8(self, src: str) -> Iterator[str]:
        """The controller manager takes UTF-16, which Windows PowerShell writes, and Ansible's templating does not."""
        data = Path(self._find_needle("templates", src)).read_bytes()
        if not data.startswith((codecs.BOM_LE, codecs.BOM_BE)):
            yield src
            return
        with NamedTemporaryFile() as copy:
            Path(copy.name).write_bytes(data.decode("utf-16", errors="replace").encode())
            yield copy.name
