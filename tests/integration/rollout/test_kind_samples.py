"""Real-world manifests apply and then report no change. Their pods are kept off the nodes."""

import pytest
import yaml

from support.rollout.case import assert_names
from support.rollout.objects import manifest

NOWHERE = {"upkeep.test/no-node": "has-this"}


def kept_off_the_nodes(path, namespace):
    """The sample's objects, moved to the test's namespace, and with names that are its own if cluster-wide."""
    documents = [document for document in yaml.safe_load_all(path.read_text()) if document]
    for document in documents:
        metadata = document["metadata"]
        if "namespace" in metadata:
            metadata["namespace"] = namespace
        else:
            metadata["name"] = namespace
        if document["kind"] == "ClusterRoleBinding":
            document["roleRef"]["name"] = document["subjects"][0]["namespace"] = namespace
        if document["kind"] == "DaemonSet":
            document["spec"]["template"]["spec"].setdefault("nodeSelector", {}).update(NOWHERE)
    return documents


@pytest.mark.parametrize("sample", ["kube-flannel.yml", "nodeExporter-daemonset.yaml"])
def test_a_public_manifest(case, samples, tmp_path, sample):
    documents = kept_off_the_nodes(samples / "manifests" / sample, case.namespace)
    (tmp_path / sample).write_text(yaml.safe_dump_all(documents))
    for kind in ("ClusterRole", "ClusterRoleBinding"):
        case.callback(case.delete, kind, case.namespace)
    case.create(manifest("v1", "ServiceAccount", "node-exporter"))

    result = case.roll(src=tmp_path / sample, namespace=None)
    assert result["changed"]
    assert all(case.get(document["kind"], document["metadata"]["name"]) for document in documents)
    assert_names(result.warnings, "no node")
    case.repeat(src=tmp_path / sample, namespace=None)
    assert not case.check(src=tmp_path / sample, namespace=None)["changed"]
    assert case.list("Pod") == []


@pytest.mark.parametrize(
    ("version", "strategy"), [("3.9-before-fix", "OnDelete"), ("3.9", "RollingUpdate"), ("3.11", "RollingUpdate")]
)
def test_a_broker_template(case, samples, version, strategy):
    options = {
        "src": samples / "manifests" / f"tsb-apiserver-template-{version}.yaml",
        "parameters": {"NAMESPACE": case.namespace, "NODE_SELECTOR": '{"upkeep.test/no-node": "has-this"}'},
    }
    result = case.roll(**options)
    assert_names(result.warnings, "extensions/v1beta1", "apiserver-serving-cert", "no node")
    spec = case.spec("apiserver")
    assert (spec["template"]["spec"]["nodeSelector"], spec["updateStrategy"]["type"]) == (NOWHERE, strategy)
    assert "templateNamespaces" in case.get("ConfigMap", "apiserver-config")["data"]["apiserver-config.yaml"]
    case.wait(
        lambda: case.get("Secret", "templateservicebroker-client").get("data"), "the cluster to fill in the token"
    )
    case.repeat(**options)
