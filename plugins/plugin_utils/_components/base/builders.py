"""Small constructors for the Kubernetes objects that every component needs."""

from __future__ import annotations

import yaml

from ....module_utils._kube.objects import Json

RBAC = "rbac.authorization.k8s.io"
# Without it OpenShift adds the cluster's default project selector to every pod of the namespace.
NO_PROJECT_SELECTOR = {"openshift.io/node-selector": ""}


def stub(api_version: str, kind: str, name: str, namespace: str | None = None, **metadata: object) -> Json:
    place = {"namespace": namespace} if namespace else {}
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **place, **metadata}}


def config_text(settings: object) -> str:
    """YAML with every string quoted: unlike PyYAML, Go reads names such as `y` and `1e3` as other types."""
    return yaml.safe_dump(settings, default_style='"')


def role(name: str, rules: list[Json], namespace: str | None = None) -> Json:
    """A Role, or without a namespace a ClusterRole."""
    return stub(f"{RBAC}/v1", "Role" if namespace else "ClusterRole", name, namespace) | {"rules": rules}


def binding(name: str, granted: str, account: Json, namespace: str | None = None) -> Json:
    """Grants a Role to a ServiceAccount, or without a namespace a ClusterRole."""
    kind = "Role" if namespace else "ClusterRole"
    subject = {key: account["metadata"][key] for key in ("name", "namespace")}
    return stub(f"{RBAC}/v1", f"{kind}Binding", name, namespace) | {
        "roleRef": {"apiGroup": RBAC, "kind": kind, "name": granted},
        "subjects": [{"kind": "ServiceAccount", **subject}],
    }


def daemonset(name: str, namespace: str, selector: dict[str, str], pod: Json, labels: dict[str, str]) -> Json:
    return stub("apps/v1", "DaemonSet", name, namespace, labels=selector | labels) | {
        "spec": {
            "selector": {"matchLabels": selector},
            # Stated, because a DaemonSet made through extensions/v1beta1 keeps OnDelete otherwise.
            "updateStrategy": {"type": "RollingUpdate"},
            "template": {"metadata": {"labels": selector}, "spec": pod},
        }
    }
