"""The look at a host before it is patched: its settings, its system and the packages that would change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._errors import UpkeepError
from ...module_utils._maintenance.pods import few
from .._inventory.variables import Variables
from .._upgrade.host import HostFacts, roles_of
from .._upgrade.preflight.findings import Finding
from .._upgrade.preflight.host_checks import check_settings
from . import checks, system
from .packages import Packages
from .settings import PatchSettings, read_patch_settings
from .state import Examination


def examine(action: Any) -> Examination:
    cluster, roles = action.cluster, roles_of(action.task_vars["group_names"])
    host = HostFacts(action.host_name, cluster.node_name, cluster.platform, roles, hooks=cluster.settings.hooks)
    settings, answer = _settings(action), system.examine(action)
    found = Examination(host, settings, system.describe(answer))
    findings = list(checks.check_platform(host, answer))
    if not (findings or settings.tasks):
        findings += _preview(action, found)
    findings += check_settings(host, cluster.settings, is_controller=False)
    found.findings = [finding._replace(host=host.name) for finding in findings]
    return found


def _settings(action: Any) -> PatchSettings:
    variables = Variables(action._templar, action.task_vars, action.host_name)
    settings = read_patch_settings(variables, variables.folders())
    try:
        tasks = action._loader.load_from_file(settings.tasks) if settings.tasks else []
    except AnsibleError as error:
        raise UpkeepError(f"upkeep_patch_tasks names {settings.tasks}, which is not YAML: {error.message}") from None
    if not isinstance(tasks, list) or not all(isinstance(task, dict) and "hosts" not in task for task in tasks):
        raise UpkeepError(f"upkeep_patch_tasks names {settings.tasks}, which is not a list of tasks.")
    return settings


def _preview(action: Any, found: Examination) -> Iterator[Finding]:
    if not found.system.manager:
        yield Finding("packages", "is managed by neither apt nor dnf. Set upkeep_patch_tasks.")
        return
    try:
        transaction = Packages(action, found.system.manager, action.host_name).preview()
    except UpkeepError as error:
        yield Finding("packages", error.message)
        return
    found.packages = transaction.lines
    if transaction.kept_back:
        why = "they are held, or need a removal or another Kubernetes"
        message = f"{found.system.manager} keeps back {few(transaction.kept_back)}: {why}."
        yield Finding("packages", message, blocks=False)
