"""Every inventory variable that the upgrade honours, with its type, and those that it passes over."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from . import health_checks, stop_time, values

SERVICES = {"origin": "origin", "openshift-enterprise": "atomic-openshift"}


class Variable(NamedTuple):
    key: str  # in Settings
    convert: Callable[[object], object]


def _one_of(*choices: str) -> Callable[[object], str]:
    def convert(value: object) -> str:
        if values.text(value) not in choices:
            raise ValueError(f"must be {' or '.join(choices)}")
        return values.text(value)

    return convert


HOOKS = {
    "openshift_master_upgrade_pre_hook": "master_pre_hook",
    "openshift_master_upgrade_hook": "master_hook",
    "openshift_master_upgrade_post_hook": "master_post_hook",
    "openshift_node_upgrade_pre_drain_hook": "node_pre_drain_hook",
    "openshift_node_upgrade_pre_hook": "node_pre_hook",
    "openshift_node_upgrade_hook": "node_hook",
    "openshift_node_upgrade_post_hook": "node_post_hook",
}

# Of two variables with one key, the later wins.
VARIABLES = {
    "upkeep_kubernetes_version": Variable("kubernetes_version", values.kubernetes_version),
    "upkeep_kubernetes_via": Variable("via", values.kubernetes_versions),
    "upkeep_kubernetes_binaries": Variable("binaries_pattern", values.text),
    "upkeep_kubeadm_args": Variable("kubeadm_args", values.arguments),
    "upkeep_wait_timeout": Variable("wait_timeout", values.some_seconds),
    "upkeep_ignore_workloads": Variable("ignored_workloads", values.workload_patterns),
    "upkeep_stop_at": Variable("stop_at", stop_time.checked),
    health_checks.NAME: Variable("health_checks", health_checks.checked),
    "etcd_backup_dir": Variable("backup_dir", values.absolute_path),
    "deployment_type": Variable("deployment_type", _one_of(*SERVICES)),
    "openshift_deployment_type": Variable("deployment_type", _one_of(*SERVICES)),
    "openshift_release": Variable("release", values.release),
    "openshift_image_tag": Variable("image_tag", values.image_tag),
    "openshift_pkg_version": Variable("pkg_version", values.package_version),
    "oreg_url": Variable("image_pattern", values.text),
    "openshift_use_crio": Variable("use_crio", values.boolean),
    "openshift_master_api_port": Variable("api_port", values.whole_number),
    "openshift_kubelet_name_override": Variable("node_name", values.text),
    "openshift_schedulable": Variable("schedulable", values.boolean),
    "openshift_upgrade_nodes_serial": Variable("nodes_serial", values.batch_sizes),
    "openshift_upgrade_nodes_max_fail_percentage": Variable("nodes_max_fail_percentage", values.percentage),
    "openshift_upgrade_nodes_label": Variable("nodes_label", values.text),
    "openshift_upgrade_nodes_drain_timeout": Variable("drain_timeout", values.seconds),
    "openshift_rolling_restart_mode": Variable("restart_mode", _one_of("services", "system")),
    "openshift_disable_check": Variable("disabled_checks", values.names),
    "openshift_certificate_expiry_warning_days": Variable("certificate_days", values.whole_number),
    "openshift_certificate_expiry_fail_on_warn": Variable("certificate_fail", values.boolean),
    "openshift_etcd_backup": Variable("etcd_backup", values.boolean),
    **{name: Variable(key, values.text) for name, key in HOOKS.items()},
}

READ_ELSEWHERE = (
    "upkeep_kubeconfig",
    "upkeep_context",
    "upkeep_audit_timeout",
    "upkeep_api_host",
    "upkeep_report_dir",
    "upkeep_patch_tasks",
    "upkeep_patch_reboot",
    "upkeep_restore_from",
)

# Upstream's upgrade acts on these, and this one does not. Preflight warns of each that is set.
NOT_HONOURED = {
    "docker_upgrade": "the container runtime is never upgraded",
    "docker_version": "the container runtime is never upgraded",
    "oreg_auth_user": "hosts keep the registry login that they have",
    "oreg_auth_password": "hosts keep the registry login that they have",
    "openshift_use_crio_only": "openshift_use_crio alone chooses how images are pulled",
    "openshift_hostname": "use openshift_kubelet_name_override",
    "openshift_etcd_upgrade": "a stand-alone etcd is backed up, never upgraded",
    "openshift_reconcile_sccs_reject_change": "security context constraints are not reconciled",
    "openshift_upgrade_control_plane_nodes_serial": "masters go one at a time",
    "openshift_upgrade_control_plane_nodes_max_fail_percentage": "a failed master stops the upgrade",
    "openshift_upgrade_pre_storage_migration_enabled": "storage is not migrated",
    "openshift_upgrade_pre_storage_migration_fatal": "storage is not migrated",
    "openshift_upgrade_post_storage_migration_enabled": "storage is not migrated",
    "openshift_upgrade_post_storage_migration_fatal": "storage is not migrated",
    "openshift_persistentlocalstorage_enabled": "use local_volume_resources",
    "template_service_broker_prefix": "use template_service_broker_image or oreg_url",
    "template_service_broker_image_name": "use template_service_broker_image or oreg_url",
    "template_service_broker_version": "use template_service_broker_image or openshift_image_tag",
}


def misspelt(names: Iterable[str]) -> dict[str, str]:
    """Names that look like one of ours, with that name. A misspelt target would upgrade nothing, in silence."""
    known = [*VARIABLES, *READ_ELSEWHERE]
    suspects = [name for name in names if name.lower() in known or name.lower().startswith("upkeep_")]
    matches = {name: difflib.get_close_matches(name.lower(), known, 1, 0.9) for name in suspects if name not in known}
    return {name: close[0] for name, close in matches.items() if close}
