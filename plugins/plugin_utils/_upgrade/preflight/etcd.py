"""Preflight's verdicts on etcd under kubeadm."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ..._platforms.versions import Version, find_version, image_tag
from ..command_line import values_of
from ..host import HostFacts
from .findings import Finding, Unanswered, last_line

# No program can be asked this: until that patch, the step to 3.6 could bring back removed members or demote voters.
LEAVES_3_5_SAFELY = Version(3, 5, 26)
ALARMS = {1: "NOSPACE", 2: "CORRUPT"}
Pods = Mapping[str, Mapping[str, Any]]


def etcdctl(host: HostFacts, pods: Pods) -> list[str]:
    """The command that reaches etcd as the backup does: in its pod, or else from the host as the API server."""
    if "etcd.yaml" in pods:
        kubectl = [host.program("kubectl"), "--kubeconfig=/etc/kubernetes/admin.conf", "--cache-dir=/dev/null"]
        command = [*kubectl, "--namespace=kube-system", "exec", f"etcd-{host.node_name}", "--container=etcd", "--"]
        flags, names = values_of(pods["etcd.yaml"]), "listen-client-urls trusted-ca-file peer-cert-file peer-key-file"
    else:
        command = []
        flags, names = values_of(pods["kube-apiserver.yaml"]), "etcd-servers etcd-cafile etcd-certfile etcd-keyfile"
    options = zip(("endpoints", "cacert", "cert", "key"), names.split(), strict=True)
    return [*command, "etcdctl", *(f"--{own}={flags[f'--{name}']}" for own, name in options if flags.get(f"--{name}"))]


def check_members(found: Mapping[str, str], pods: Pods) -> Iterator[Finding]:
    """`found` is what etcd_members.sh printed."""
    members, health = _json(found["members"]), _json(found["health"])
    if not members or health is None:
        raise Unanswered(last_line(found["members"]) if not members else "etcdctl told no member's health")
    healthy = {each["endpoint"] for each in health if each["health"]}
    # A master need not reach an external member that its API server does not use.
    used = None if "etcd.yaml" in pods else values_of(pods["kube-apiserver.yaml"]).get("--etcd-servers", "").split(",")
    names = {member["ID"]: member.get("name") or f"{member['ID']:x}" for member in members["members"]}
    for member in members["members"]:
        urls, who = set(member.get("clientURLs", ())), f"etcd's member {names[member['ID']]}"
        if member.get("isLearner"):
            yield Finding("etcd_health", f"{who} is a learner, and has no vote. Promote it, or remove it.")
        elif not urls:
            yield Finding("etcd_health", f"{who} was added, and has never started. Start it, or remove it.")
        elif not urls & healthy:
            message = f"{who} is unhealthy, or does not answer at {', '.join(sorted(urls))}. Mend it, or remove it."
            yield Finding("etcd_health", message, blocks=used is None or bool(urls & set(used)))
    for alarm in (_json(found["alarms"]) or {}).get("alarms", ()):
        kind, name = ALARMS.get(alarm["alarm"], alarm["alarm"]), names.get(alarm.get("memberID"), "unknown")
        yield Finding("etcd_health", f"etcd's member {name} has the alarm {kind}. Mend that, and disarm it.")


def is_downgrade(running_image: str, wanted_image: str) -> bool:
    """kubeadm then leaves etcd as it is."""
    running, wanted = find_version(image_tag(running_image)), find_version(image_tag(wanted_image))
    return bool(running and wanted and wanted < running)


def check_version(running_image: str, wanted_image: str) -> Iterator[Finding]:
    running, wanted = find_version(image_tag(running_image)), find_version(image_tag(wanted_image))
    step = f"kubeadm would take etcd.yaml from {running} to {wanted}"
    how = "with etcd.local.imageTag in the ConfigMap kubeadm-config"
    if not (running and wanted):
        message = "etcd's step could not be checked: the tag of its image, now or next, is no version."
        yield Finding("etcd_version", message, blocks=False)
    elif wanted < running:
        message = f"etcd.yaml has {running}, which is newer than the target's {wanted}, so kubeadm leaves it alone."
        yield Finding("etcd_version", message, blocks=False)
    elif wanted.major != running.major or wanted.minor > running.minor + 1:
        fix = f"Go to {running.major}.{running.minor + 1} first, {how}."
        yield Finding("etcd_version", f"{step}, and etcd can skip no minor. {fix}")
    elif (running.release, wanted.release) == ("3.5", "3.6") and running < LEAVES_3_5_SAFELY:
        risk = f"Before {LEAVES_3_5_SAFELY}, that can bring back removed members or turn voters into learners."
        yield Finding("etcd_version", f"{step}. {risk} Go to the last 3.5 first, {how}.", blocks=False)


def _json(output: str) -> Any:
    """etcdctl and kubectl may print warnings too."""
    for line in reversed(output.splitlines()):
        if line.startswith(('{"header"', '{"alarms"', "[{")):
            return json.loads(line)
    return None
