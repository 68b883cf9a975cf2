"""The objects that make up the template service broker, under openshift-ansible's names."""

from __future__ import annotations

from ....module_utils._kube.objects import Json
from ..base.builders import NO_PROJECT_SELECTOR, binding, config_text, daemonset, role, stub

NAMESPACE = "openshift-template-service-broker"
SERVER = "apiserver"
CLIENT = "templateservicebroker-client"
CONFIG = "apiserver-config"
SERVING_CERT = "apiserver-serving-cert"
SERVICE_HOST = f"{SERVER}.{NAMESPACE}.svc"
CATALOG = ("servicecatalog.k8s.io/v1beta1", "ClusterServiceBroker")
POD_LABELS = {"apiserver": "true"}
PORT = 8443


def namespace() -> Json:
    return stub("v1", "Namespace", NAMESPACE, annotations=NO_PROJECT_SELECTOR)


def server(image: str, selector: dict[str, str], template_namespaces: list[str]) -> list[Json]:
    """The two objects that depend on the user's variables."""
    settings = {
        "kind": "TemplateServiceBrokerConfig",
        "apiVersion": "config.templateservicebroker.openshift.io/v1",
        "templateNamespaces": template_namespaces,
    }
    config = {"data": {f"{CONFIG}.yaml": config_text(settings)}}
    return [
        stub("v1", "ConfigMap", CONFIG, NAMESPACE) | config,
        daemonset(SERVER, NAMESPACE, POD_LABELS, _pod(image, selector), labels={}),
    ]


def server_stubs() -> list[Json]:
    return [stub("v1", "ConfigMap", CONFIG, NAMESPACE), stub("apps/v1", "DaemonSet", SERVER, NAMESPACE)]


def access() -> list[Json]:
    """The Service, the accounts and their rights."""
    server_account, client_account = (stub("v1", "ServiceAccount", name, NAMESPACE) for name in (SERVER, CLIENT))
    catalog_account = stub("v1", "ServiceAccount", "service-catalog-controller", "kube-service-catalog")
    token = stub("v1", "Secret", CLIENT, NAMESPACE, annotations={"kubernetes.io/service-account.name": CLIENT})
    token_reader = "templateservicebroker-auth-reader"
    read_token = {"apiGroups": [""], "resources": ["secrets"], "resourceNames": [CLIENT], "verbs": ["get"]}
    authentication_reader = "extension-apiserver-authentication-reader"
    return [
        server_account,
        client_account,
        token | {"type": "kubernetes.io/service-account-token"},
        _service(),
        binding(CLIENT, f"system:openshift:{CLIENT}", client_account),
        binding(f"auth-delegator-{NAMESPACE}", "system:auth-delegator", server_account),
        binding(f"tsb-{NAMESPACE}", "system:openshift:controller:template-service-broker", server_account),
        binding(f"{authentication_reader}-{NAMESPACE}", authentication_reader, server_account, "kube-system"),
        role(token_reader, [read_token], NAMESPACE),
        binding(token_reader, token_reader, catalog_account, NAMESPACE),
    ]


def registration_stub() -> Json:
    return stub(*CATALOG, "template-service-broker")


def registration(ca_bundle: str) -> Json:
    return registration_stub() | {
        "spec": {
            "url": f"https://{SERVICE_HOST}:443/brokers/template.openshift.io",
            "caBundle": ca_bundle,
            "authInfo": {"bearer": {"secretRef": {"name": CLIENT, "namespace": NAMESPACE}}},
        }
    }


def _service() -> Json:
    annotations = {"service.alpha.openshift.io/serving-cert-secret-name": SERVING_CERT}
    ports = [{"port": 443, "targetPort": PORT, "protocol": "TCP"}]
    return stub("v1", "Service", SERVER, NAMESPACE, annotations=annotations) | {
        "spec": {"selector": POD_LABELS, "ports": ports}
    }


def _pod(image: str, selector: dict[str, str]) -> Json:
    return {
        "serviceAccountName": SERVER,
        **({"nodeSelector": selector} if selector else {}),
        "containers": [_container(image)],
        "volumes": [
            {"name": "serving-cert", "secret": {"secretName": SERVING_CERT}},
            {"name": CONFIG, "configMap": {"name": CONFIG}},
        ],
    }


def _container(image: str) -> Json:
    probe = {"httpGet": {"path": "/healthz", "port": PORT, "scheme": "HTTPS"}, "timeoutSeconds": 5}
    return {
        "name": "c",
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "command": [
            "/usr/bin/template-service-broker",
            "start",
            "template-service-broker",
            f"--secure-port={PORT}",
            "--audit-log-path=-",
            "--tls-cert-file=/var/serving-cert/tls.crt",
            "--tls-private-key-file=/var/serving-cert/tls.key",
            "--v=0",
            f"--config=/var/{CONFIG}/{CONFIG}.yaml",
        ],
        "ports": [{"containerPort": PORT, "protocol": "TCP"}],
        "volumeMounts": [
            {"name": "serving-cert", "mountPath": "/var/serving-cert"},
            {"name": CONFIG, "mountPath": f"/var/{CONFIG}"},
        ],
        # Only liveness needs a head start; on readiness it would add 30 s to every node's rollout.
        "readinessProbe": probe | {"periodSeconds": 2},
        "livenessProbe": probe | {"initialDelaySeconds": 30},
    }
