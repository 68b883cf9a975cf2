"""The other tests rely on these kubelets to treat pods as real ones do, however far they lag."""

import pytest

from support.rollout.fleet import act_as_kubelet
from support.rollout.objects import V1, manifest


@pytest.mark.parametrize("metadata", [{}, {"deletionTimestamp": "2026-01-01T00:00:00Z"}], ids=["start", "stop"])
def test_a_late_event_leaves_the_next_pod_of_that_name_alone(case, metadata):
    # No node takes it, so that only this test acts on it.
    spec = {"schedulerName": "none", "containers": [{"name": "main", "image": V1}]}
    pod = manifest("v1", "Pod", "store-0", spec=spec)
    first = case.api.create(pod, case.namespace)
    case.delete("Pod", "store-0")
    second = case.api.create(pod, case.namespace)
    first["metadata"] |= metadata
    first["spec"]["nodeName"] = "node-00"

    act_as_kubelet(case.api, first)

    assert case.get("Pod", "store-0") == second
