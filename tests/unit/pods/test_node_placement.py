import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._pods.placement import Fit, fit, project_labels
from ansible_collections.upkeep.cluster.plugins.module_utils._pods.pod import Node, Taint

NODE = Node("n1", labels={"role": "infra", "cores": "8"})
GPU = Taint("gpu", "yes", "NoSchedule")


def affinity(*terms):
    required = {"nodeSelectorTerms": list(terms)}
    return {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}}


def term(key, operator, *values, kind="matchExpressions"):
    return {kind: [{"key": key, "operator": operator, "values": list(values)}]}


@pytest.mark.parametrize(
    ("spec", "matches"),
    [
        ({}, True),
        ({"nodeName": "n2"}, False),
        ({"nodeSelector": {"role": "infra"}}, True),
        ({"nodeSelector": {"role": "infra", "os": "linux"}}, False),
        (affinity(term("role", "In", "app"), term("role", "Exists")), True),
        (affinity(term("missing", "NotIn", "x")), True),
        (affinity(term("role", "DoesNotExist")), False),
        (affinity(term("cores", "Gt", "4")), True),
        (affinity(term("role", "Lt", "4")), False),
        (affinity(term("metadata.name", "NotIn", "n1", kind="matchFields")), False),
        (affinity({}), False),
    ],
)
def test_selectors(spec, matches):
    assert fit(spec, NODE) is (Fit.RUN if matches else Fit.NO)


@pytest.mark.parametrize(
    ("taint", "spec", "expected"),
    [
        (GPU, {}, Fit.KEEP),
        (GPU._replace(effect="NoExecute"), {}, Fit.NO),
        (GPU._replace(effect="PreferNoSchedule"), {}, Fit.RUN),
        (GPU, {"tolerations": [{"operator": "Exists"}]}, Fit.RUN),
        (GPU, {"tolerations": [{"key": "gpu", "value": "yes"}]}, Fit.RUN),
        (GPU, {"tolerations": [{"key": "gpu", "value": "no"}]}, Fit.KEEP),
        (GPU, {"tolerations": [{"operator": "Exists", "effect": "NoExecute"}]}, Fit.KEEP),
        (Taint("node.kubernetes.io/unschedulable", "", "NoSchedule"), {}, Fit.RUN),
        (Taint("node.kubernetes.io/network-unavailable", "", "NoSchedule"), {}, Fit.KEEP),
        (Taint("node.kubernetes.io/network-unavailable", "", "NoSchedule"), {"hostNetwork": True}, Fit.RUN),
    ],
)
def test_taints(taint, spec, expected):
    assert fit(spec, NODE._replace(taints=(taint,))) is expected


def test_a_dead_node_still_belongs_so_that_it_is_named():
    dead = NODE._replace(ready=False, taints=(Taint("node.kubernetes.io/unreachable", "", "NoSchedule"),))
    assert fit({}, dead) is Fit.RUN


@pytest.mark.parametrize(
    ("selector", "expected"), [("", Fit.RUN), ("role=infra, cores=8", Fit.RUN), ("role=app", Fit.NO)]
)
def test_an_openshift_project_selector(selector, expected):
    namespace = {"metadata": {"annotations": {"openshift.io/node-selector": selector}}}
    assert fit({}, NODE, project_labels(namespace)) is expected
