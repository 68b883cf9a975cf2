"""Manifests reach the cluster from text, files and templates."""

import json

import yaml

from support.rollout.fleet import FEW, few
from support.rollout.objects import (
    V1,
    V2,
    manifest,
    on,
    settings,
)


def test_text_a_folder_and_a_template_are_read(case, tmp_path):
    (tmp_path / "1-agent.yaml").write_text(yaml.safe_dump(few()))
    (tmp_path / "2-settings.json").write_text(json.dumps(settings()))
    case.roll(src=tmp_path)
    assert case.images() == on(FEW, V1)
    case.repeat(yaml.safe_dump_all([few(), settings()]))

    parameters = [{"name": "IMAGE", "required": True}, {"name": "MODE", "value": "one"}]
    objects = [settings("${MODE}"), few("${IMAGE}")]
    template = manifest("template.openshift.io/v1", "Template", "agent", parameters=parameters, objects=objects)
    case.repeat(template, parameters={"IMAGE": V1})
    case.roll(template, parameters={"IMAGE": V2, "MODE": "two"})
    assert (case.images(), case.mode()) == (on(FEW, V2), "two")


def test_text_from_the_cluster_is_never_templated(case, tmp_path):
    text = "{{ 1 + 1 }} \N{SNOWMAN} ${HOME}\r\n"
    (tmp_path / "app.json").write_text(json.dumps(settings(text)))
    case.roll(src=tmp_path / "app.json")
    assert case.mode() == text
