"""Carries out the plan of a restore. Every master ends one step before any begins the next."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._errors import UpkeepError
from ..module_utils._maintenance.pods import few
from ..module_utils._maintenance.reads import patiently
from ..module_utils._maintenance.waiting import NotHealthyError, wait_until_healthy
from ..plugin_utils._host.shell import Command, run_to_its_end
from ..plugin_utils._platforms.versions import kubelet_version
from ..plugin_utils._restore import cluster, leftovers, plan, record
from ..plugin_utils._restore.action import PATIENCE_SECONDS, RestoreAction
from ..plugin_utils._restore.plan import Plan
from ..plugin_utils._restore.programs import Programs
from ..plugin_utils._restore.steps import Steps
from ..plugin_utils._upgrade.cluster import read_nodes
from ..plugin_utils._upgrade.host import HostFacts
from ..plugin_utils._upgrade.lock.cluster_lock import check_run_is_alive
from ..plugin_utils._upgrade.node import verify

STEPS = ["share", "stage", "stop", "swap", "start", "wait", "rejoin", "verify", "finish"]
RESTART = "systemctl try-restart kubelet && date +%s"
NODE_SECONDS = 60  # a node that stays away does not fail the control plane's restore
CHANGED = {"changed": True}


class ActionModule(RestoreAction):
    _supports_check_mode = False
    argument_spec: ClassVar[dict[str, Any]] = {"step": {"type": "str", "choices": STEPS, "required": True}}

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        check_run_is_alive()
        try:
            result = super().work(params)
        except UpkeepError as error:
            if params["step"] not in ("stop", "swap", "start"):
                raise
            state = "The control plane is stopped, on some masters or all, until a run finishes the restore."
            raise UpkeepError(f"{error.message}\n{state}\n{self._set_aside()}", changed=True) from None
        self.keep(f"{params['step']} {self.host_name}", result)
        return result

    @cached_property
    def plan(self) -> Plan:
        planned: Plan = self.recall("plan")
        if self.file(f"start {self.host_name}").exists():
            planned.records = {name: self.recall(f"record {name}") for name in self.of_all_masters("start")}
        return planned

    @cached_property
    def steps(self) -> Steps:
        return Steps(self, self.plan, self.host_name)

    @property
    def _programs(self) -> Programs:
        return Programs(self, self.plan.masters[self.host_name], self.settings)

    @property
    def _has_started(self) -> bool:
        return self.plan.has_started(self.plan.masters[self.host_name])

    def _share(self) -> None:
        planned, wanted = self.plan, self.steps.record.snapshot
        lacking = [each for each in planned.masters.values() if each.contents.snapshot != wanted]
        if self.host_name == planned.source and not all(map(planned.has_data, lacking)):
            self.steps.hand_out(self.file("etcd.db"))

    def _stage(self) -> dict[str, Any]:
        self.of_all_masters("share")
        if not self._has_started:
            self._programs.download()
        self.steps.stage(self.file("etcd.db"))
        return CHANGED

    def _stop(self) -> dict[str, Any]:
        self.of_all_masters("stage")
        self.file("etcd.db").unlink(missing_ok=True)
        if not self._has_started:
            self.steps.stop()
        return {"changed": not self._has_started}

    def _swap(self) -> dict[str, Any]:
        self.of_all_masters("stop")
        if not self._has_started:
            self._programs.install()
            check_run_is_alive()
            self.steps.swap()
        return {"changed": not self._has_started}

    def _start(self) -> dict[str, Any]:
        self.of_all_masters("swap")
        self.steps.start()
        self.keep(f"record {self.host_name}", self.steps.record)
        return CHANGED

    def _wait(self, steady: float = 0) -> None:
        planned, self.client.transport.patience = self.plan, PATIENCE_SECONDS
        try:
            wait_until_healthy(
                lambda: cluster.lacking(self.client, planned),
                planned.name,
                self.progress,
                patience=self.settings.wait_timeout,
                steady=steady,
                pause=1,
            )
        except NotHealthyError as error:
            look = "On a master, read `journalctl -u kubelet` and /var/log/pods/kube-system_*."
            raise UpkeepError(f"{error.message}\n{look}\n{self._set_aside()}\n{record.TO_RESTORE_ANEW}") from None

    def _rejoin(self) -> dict[str, Any]:
        """A kubelet registers only when it starts, and its watches may be ahead of the restored data."""
        if not self.file(f"survey {self.host_name}").exists():
            return {}
        try:
            said = run_to_its_end(self, Command(["sh", "-c", RESTART], shown="restart kubelet"), self.host_name)
        except (UpkeepError, AnsibleConnectionFailure) as error:
            self.warn(f"The kubelet on {self.host_name} was not restarted: {str(error).strip()}")
            return {}
        return {"changed": True, "restarted_at": int(said.split()[-1])}

    def _verify(self) -> dict[str, Any]:
        planned, away = self.plan, self._wait_for_nodes()
        leftovers.release(self.client, self.warn)
        self._wait(steady=2)
        nodes, masters = patiently(lambda: read_nodes(self.client)), list(planned.masters.values())
        versions = {name: kubelet_version(node) for name, node in nodes.items()}
        if too_new := plan.too_new(versions, plan.oldest_api_server(masters)):
            fix = "Upgrade the control plane again soon, or install the old kubelet there."
            self.warn(f"These kubelets are newer than the API server: {few(too_new)}. {fix}")
        if away:
            self.warn(f"The control plane is restored, but {'; '.join(away[:10])}.")
        reached = {each.survey.host.node_name for each in masters} | {host.node_name for host, _ in self._restarted}
        if others := sorted(nodes.keys() - reached):
            self.warn(f"This run did not reach {few(others)}. Restart the kubelet there, or delete the Node.")
        if not planned.records[planned.source].bump:
            fix = "Restart every pod that watches the API, such as kube-proxy, CoreDNS and operators."
            self.warn(f"This etcd cannot raise its revision, so clients may miss changes. {fix}")
        said = f"The control plane runs on {planned.name}.\n{self._set_aside()}"
        self.progress(said)
        return {"msg": said}

    def _finish(self) -> dict[str, Any]:
        if not any(self.file(f"verify {name}").exists() for name in self.master_names):
            raise UpkeepError("The restore was not verified.")
        self.steps.note(stage=record.FINISHED)
        return CHANGED

    @cached_property
    def _restarted(self) -> list[tuple[HostFacts, int]]:
        """The other hosts, each with its clock at the restart of its kubelet."""
        done = {name: self.recall(f"rejoin {name}") for name in self.surveys if self.file(f"rejoin {name}").exists()}
        return [(self.surveys[name].host, each["restarted_at"]) for name, each in done.items() if each]

    def _wait_for_nodes(self) -> list[str]:
        def lacking() -> list[str]:
            nodes = read_nodes(self.client)
            return [
                each for host, at in self._restarted for each in verify.kubelet(host, nodes.get(host.node_name), at)
            ]

        try:
            wait_until_healthy(lacking, None, self.progress, patience=min(self.settings.wait_timeout, NODE_SECONDS))
        except NotHealthyError as error:
            return error.lacking
        return []

    def _set_aside(self) -> str:
        folders = sorted({self.plan.aside(master) for master in self.plan.masters.values()})
        return f"The data and files from before are in {' or '.join(folders)} on each master."
