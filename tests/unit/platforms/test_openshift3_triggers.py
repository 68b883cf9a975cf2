import json

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._platforms.image_streams import (
    has_taken,
    retagged,
    triggers_of,
)

BY_NAME = 'spec.template.spec.containers[?(@.name=="sdn")].image'


def daemonset(field=BY_NAME, observed=2, **more):
    triggers = json.dumps([{"from": {"kind": "ImageStreamTag", "name": "node:v3.11"}, "fieldPath": field, **more}])
    metadata = {"name": "sdn", "namespace": "net", "generation": 2}
    containers = [{"name": "sdn", "image": "new"}, {"name": "sidecar", "image": "other"}]
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {**metadata, "annotations": {"image.openshift.io/triggers": triggers}},
        "spec": {"template": {"spec": {"containers": containers}}},
        "status": {"observedGeneration": observed},
    }


@pytest.mark.parametrize("field", [BY_NAME, "spec.template.spec.containers[0].image"])
def test_a_trigger_names_its_container_by_name_or_place(field):
    ((stream, tag, container),) = triggers_of(daemonset(field))
    assert (str(stream), tag, container) == ("ImageStream net/node", "v3.11", "sdn")


def test_a_paused_trigger_is_not_in_force_and_a_broken_one_is_named():
    assert triggers_of(daemonset(paused=True)) == []
    with pytest.raises(UpkeepError, match="DaemonSet net/sdn: the annotation"):
        triggers_of(daemonset("spec.image"))


def test_only_triggered_containers_count_and_only_once_the_controller_has_looked():
    assert has_taken(daemonset(), "new")
    assert not has_taken(daemonset(), "newer")
    assert not has_taken(daemonset(observed=1), "new")


def test_retagging_keeps_other_tags_and_fields():
    wanted = {"name": "v3.11", "from": {"kind": "DockerImage", "name": "new"}, "reference": True}
    stream = {"spec": {"tags": [{"name": "v3.10"}, {"name": "v3.11", "generation": 4}]}}
    assert retagged(stream, "v3.11", "new")["spec"]["tags"] == [{"name": "v3.10"}, {**wanted, "generation": 4}]
    assert retagged({}, "v3.11", "new")["spec"]["tags"] == [wanted]
