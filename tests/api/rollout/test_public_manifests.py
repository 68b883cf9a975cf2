"""Public manifests apply as they are written, and their second run changes nothing."""

import pytest

from support.rollout.objects import manifest

NOWHERE = '{"upkeep.test/no-node": "has-this"}'


def assert_settles(case, **options):
    assert case.roll(**options)["changed"]
    assert case.list("DaemonSet")
    case.repeat(**options)
    assert not case.check(**options)["changed"]
    case.roll(state="absent", **options)
    assert case.list("DaemonSet") == []


@pytest.mark.parametrize(
    ("sample", "namespace"), [("kube-flannel.yml", "kube-flannel"), ("nodeExporter-daemonset.yaml", "monitoring")]
)
def test_a_public_manifest(case, samples, sample, namespace):
    case.namespace = case.defaults["namespace"] = namespace
    case.api.create(manifest("v1", "Namespace", namespace))
    case.create(manifest("v1", "ServiceAccount", "node-exporter"))
    assert_settles(case, src=samples / "manifests" / sample)


@pytest.mark.parametrize("version", ["3.9-before-fix", "3.9", "3.11"])
def test_a_broker_template(either_case, samples, version):
    parameters = {"NAMESPACE": either_case.namespace, "NODE_SELECTOR": NOWHERE}
    src = samples / "manifests" / f"tsb-apiserver-template-{version}.yaml"
    assert_settles(either_case, src=src, parameters=parameters)
