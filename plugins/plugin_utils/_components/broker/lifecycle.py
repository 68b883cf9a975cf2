"""Installs, upgrades and removes the broker in a cluster."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import ApiError, Ref
from ....module_utils._kube.objects import Json
from ....module_utils._kube.status import condition, holds
from ....module_utils._kube.wait import poll_until, wait_for
from ....module_utils._text import first_few
from ..base.builders import stub
from ..base.run import Run
from . import certificate, objects, placement, settings
from .objects import NAMESPACE

DAEMONSET = Ref("apps/v1", "DaemonSet", objects.SERVER, NAMESPACE)
SERVING_CERT = Ref("v1", "Secret", objects.SERVING_CERT, NAMESPACE)
HEALTH = f"/api/v1/namespaces/{NAMESPACE}/services/https:{objects.SERVER}:443/proxy/healthz"
# Only OpenShift serves this kind, and it signs a certificate for the annotated Service.
OPENSHIFT = ("security.openshift.io/v1", "SecurityContextConstraints")
# Whoever finds one of these in the namespace after the broker has gone did not put it there for the broker.
FOREIGN_KINDS = ("PersistentVolumeClaim", "Pod")
NAMESPACE_OBSTACLES = (
    "NamespaceDeletionDiscoveryFailure",
    "NamespaceDeletionGroupVersionParsingFailure",
    "NamespaceDeletionContentFailure",
    "NamespaceContentRemaining",
    "NamespaceFinalizersRemaining",
)


def install(run: Run, variables: Mapping[str, Any], platform: str, image: str) -> None:
    given = variables.get("template_service_broker_selector")
    if given is not None and platform == "openshift3":
        run.warn("template_service_broker_selector is ignored: on OpenShift 3.11 the broker runs on the masters.")
    live = run.client.get(DAEMONSET)
    live_selector = live["spec"]["template"]["spec"].get("nodeSelector", {}) if live else {}
    selector = settings.selector(given, platform, live_selector)
    server = objects.server(image, selector, settings.template_namespaces(variables))
    placement.require_a_node(selector, run.client.list("v1", "Node"))
    support = [objects.namespace(), *objects.access(), *_certificate(run)]
    run.roll(support, server, variables.get("template_service_broker_strategy", "auto"))
    if not run.check_mode:
        await_health(run)
    if run.client.serves(*objects.CATALOG):
        secret = run.client.get(SERVING_CERT)
        run.apply([objects.registration(certificate.ca_bundle(secret) if secret else "")])


def remove(run: Run) -> None:
    # The catalog goes first, so that it never calls a broker that has gone.
    if run.client.serves(*objects.CATALOG):
        run.remove([objects.registration_stub()])
    secret = stub("v1", "Secret", objects.SERVING_CERT, NAMESPACE)
    run.remove([*objects.access(), secret, *objects.server_stubs()])
    _remove_namespace(run)


def _certificate(run: Run) -> list[Json]:
    now = datetime.now(timezone.utc)
    secret = run.client.get(SERVING_CERT)
    wanted = certificate.needs_renewal(secret, now) if secret else not run.client.serves(*OPENSHIFT)
    return [certificate.self_signed(now)] if wanted else []


def await_health(run: Run) -> None:
    """The rollout has judged every pod. This judges the way to them, which no watch can see."""
    if fault := poll_until(lambda: _health_fault(run), lambda fault: fault is None, run.wait_timeout):
        raise UpkeepError(
            f"The broker's pods are ready, but its Service has not been healthy for {run.wait_timeout} s: {fault}"
        )


def _health_fault(run: Run) -> str | None:
    try:
        answer = run.client.text(HEALTH).strip()
    except ApiError as error:
        if error.status in (401, 403):
            raise
        return str(error)
    return None if answer == "ok" else f"/healthz answers {answer[:200]!r}"


def _remove_namespace(run: Run) -> None:
    ref = Ref.of(objects.namespace())
    live = run.client.get(ref)
    if live is None:
        return
    foreign = [
        f"{kind} {obj['metadata']['name']}"
        for kind in FOREIGN_KINDS
        for obj in run.client.list("v1", kind, NAMESPACE)
        if kind != "Pod" or not objects.POD_LABELS.items() <= obj["metadata"].get("labels", {}).items()
    ]
    if foreign:
        run.warn(f"Namespace {NAMESPACE} is kept: it holds {first_few(foreign, 5)}.")
        return
    run.delete_namespace(live)
    if not run.check_mode and not wait_for(run.client, ref, lambda obj: obj is None, run.wait_timeout):
        stuck = run.client.get(ref)
        causes = " ".join(condition(stuck, name)["message"] for name in NAMESPACE_OBSTACLES if holds(stuck, name))
        raise UpkeepError(f"Namespace {NAMESPACE} is still terminating after {run.wait_timeout} s. {causes}".strip())
