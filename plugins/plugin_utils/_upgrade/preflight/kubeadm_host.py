"""The checks that only a kubeadm host has. Each one that cannot run ends in a warning."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.wait import poll_until
from ....module_utils._maintenance.reads import RESTART_SECONDS
from ..._host.shell import probe, role_script
from ..._inventory.settings import Settings
from ..._platforms import kubeadm_args
from ..._platforms.versions import find_version, plain_version
from ..host import KUBELET_CONFIG, HostFacts, static_pods
from ..kubelet import Kubelet
from . import etcd, hand_edits, removed_apis
from .findings import Finding, Unanswered, is_disabled, last_line, not_checked
from .kubeadm_inputs import KubeadmInputs
from .target import cgroups, questions
from .target.control_plane import ControlPlane
from .target.images import Images
from .target.manifests import Generator
from .target.settings import kubelet_settings
from .target.workspace import Workspace

BLIP_SECONDS = 10  # one failed probe of etcd is no reason to stop
Named = tuple[tuple[str, ...], str, Callable[[], Iterator[Finding]]]  # a check's names, its subject, and itself


class KubeadmHost:
    """`found` is what examine.sh printed. After the upgrade has `downloaded` its programs, images may be pulled too."""

    def __init__(
        self,
        action: Any,
        host: HostFacts,
        settings: Settings,
        kubelet: Kubelet,
        found: Mapping[str, str],
        *,
        downloaded: bool = False,
        etcd_image: str = "",
    ) -> None:
        self.etcd_image = etcd_image  # before this version's step, and once that is checked, after it
        self._action, self._host, self._settings, self._kubelet = action, host, settings, kubelet
        self._found, self._pods, self._downloaded = found, static_pods(found), downloaded
        self._refused: set[str] = set()
        # A killed run may have installed a kubelet that has not started yet.
        running = plain_version(found.get("version running kubelet"))
        # What a kubelet on the way would refuse, the target's refuses too.
        self._is_target = host.target not in host.via
        is_running = host.version == running == host.target
        self._kubelet_changes = bool(host.target) and self._is_target and not is_running
        wanted = ["kubelet"] * self._kubelet_changes + ["kubeadm"] * host.control_plane_is_old
        if all(is_disabled(check, settings.disabled_checks) for check in ("removed_settings", "cgroup_version")):
            wanted = [name for name in wanted if name == "kubeadm"]
        self.workspace = Workspace(action, host, settings, wanted, downloaded=downloaded)
        self.inputs = KubeadmInputs(action, host, settings, kubelet, self.workspace)

    def check(self) -> Iterator[Finding]:
        """Also completes the host's facts."""
        host = self._host
        checks: list[Named] = []
        if self._kubelet_changes:
            checks.append((("removed_settings",), f"the settings of kubelet {host.target}", self._check_kubelet))
            checks.append((("cgroup_version",), "the cgroup version", self._check_cgroups))
        if host.control_plane_is_old:
            checks += [*self._of_settings(), *self._of_state()]
        if host.is_master:
            checks.append((("hand_edits",), "the static pods", lambda: self._control_plane.check_hand_edits()))
        yield from self._run(checks)
        host.skipped_phases = self.inputs.skipped_phases
        live = self._kubelet.configs.get(KUBELET_CONFIG, {}) if self.inputs.rewrites_config else {}
        yield from hand_edits.check_patched_kubelet(live, self.inputs.patches)
        yield from self.inputs.check_named_files() if host.programs_are_old or host.control_plane_is_old else ()
        host.kubelet_config = hand_edits.unexplained(live, self.inputs.patches, self._refused)

    def check_on_the_way(self) -> Iterator[Finding]:
        """What the target's own check does not cover."""
        return self._run(self._of_settings() if self._host.control_plane_is_old else [])

    def check_state(self) -> Iterator[Finding]:
        """What an earlier step may have changed."""
        return self._run(self._of_state())

    def _of_settings(self) -> list[Named]:
        subject = "the control plane's settings and etcd's version" + f" at {self._host.target}" * (not self._is_target)
        return [
            (("removed_settings", "etcd_version"), subject, self._check_control_plane),
            (("inventory",), "upkeep_kubeadm_args", self._check_arguments),
        ]

    def _of_state(self) -> list[Named]:
        return [
            (("removed_apis",), "calls to removed APIs", self._check_apis),
            (("etcd_health",), "etcd's members", self._check_etcd),
        ]

    def _run(self, checks: list[Named]) -> Iterator[Finding]:
        for names, subject, findings in checks:
            enabled = [name for name in names if not is_disabled(name, self._settings.disabled_checks)]
            try:
                yield from findings() if enabled else ()
            except Unanswered as error:
                self._host.ask_again = True
                yield not_checked(enabled[0], subject, error)

    @cached_property
    def _control_plane(self) -> ControlPlane:
        images = Images(self.workspace, self._kubelet.text("containerRuntimeEndpoint", "--container-runtime-endpoint"))
        generator = Generator(self._host.node_name, images.endpoint, self._pods, self.inputs.configuration)
        return ControlPlane(
            self._host,
            self.workspace,
            images,
            generator,
            self.inputs.options,
            self.inputs.patches,
            may_pull=self._downloaded,
            etcd_image=self.etcd_image,
            has_kubelet=self._is_target,
        )

    def _ask_kubelet(self) -> questions.Run:
        return partial(self.workspace.run, [self.workspace.program("kubelet")])

    def _check_kubelet(self) -> Iterator[Finding]:
        settings = kubelet_settings(self._kubelet, self.inputs.rewritten)
        for refusal in questions.refusals("kubelet", settings, self._ask_kubelet()):
            self._refused.add(refusal.settings[0].name)
            yield questions.finding("kubelet", str(self._host.target), refusal)
        if unread := [path for path, config in self._kubelet.configs.items() if not config]:
            raise Unanswered(f"{unread[0]} is empty, or is not valid YAML")

    def _check_arguments(self) -> Iterator[Finding]:
        if not self._settings.kubeadm_args:
            return
        kubeadm = self.workspace.program("kubeadm")
        try:
            flags = kubeadm_args.flags_of(self._settings.kubeadm_args)
        except UpkeepError:
            return  # the platform has objected
        question = kubeadm_args.question(flags, kubeadm)
        answer = probe(self._action, role_script(str(question.script)), question.argv)
        try:
            kubeadm_args.for_subcommand("apply", flags, answer)
        except UpkeepError as error:
            yield Finding("inventory", error.message if self._is_target else f"At {self._host.target}, {error.message}")

    def _check_cgroups(self) -> Iterator[Finding]:
        if not (kind := self._found.get("cgroup file system", "").strip()):
            raise Unanswered("/sys/fs/cgroup cannot be read")
        if kind != "cgroup2fs":
            usage = self._ask_kubelet()(["--help"])
            if usage.status:
                raise Unanswered(last_line(usage.text))
            target = str(self._host.target)
            yield from cgroups.check_cgroup_v1(
                target, usage.text, self._kubelet, self.inputs.rewritten, self.inputs.options
            )

    def _check_control_plane(self) -> Iterator[Finding]:
        is_wanted = not is_disabled("removed_settings", self._settings.disabled_checks)
        yield from self._control_plane.check_settings(runs_images=is_wanted)
        self.etcd_image = self._control_plane.etcd_image

    def _check_apis(self) -> Iterator[Finding]:
        address = removed_apis.own_address(self._pods["kube-apiserver.yaml"])
        found = self.workspace.probe("api_metrics.sh", self._host.program("kubectl"), address)
        if "failed" in found or not (target := find_version(self._host.target)):
            raise Unanswered(last_line(found.get("failed", "")))
        try:
            yield from removed_apis.check_apis(
                found["metrics"], target, lambda *api: removed_apis.preferred_version(self._action.client, *api)
            )
        except UpkeepError as error:
            raise Unanswered(error.message) from None

    def _check_etcd(self) -> Iterator[Finding]:
        def look() -> list[Finding]:
            found = self.workspace.probe("etcd_members.sh", *etcd.etcdctl(self._host, self._pods))
            return list(etcd.check_members(found, self._pods))

        # A run that was killed may have left a member restarting.
        patience = RESTART_SECONDS if self._host.interrupted else BLIP_SECONDS
        yield from poll_until(look, lambda findings: not any(each.blocks for each in findings), patience, pause=2)
