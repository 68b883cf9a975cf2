"""The built-in recycler pod."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from ..._host.yaml_parse import parse

# Each step must succeed: a pod that ends well hands the volume to the next claim.
SCRUB = 'find /scrub -mindepth 1 -maxdepth 1 -exec rm -rf {} + && left=$(ls -A /scrub) && test -z "$left"'

KUBERNETES = {
    "name": "recycler",
    "container": "recycler",
    "namespace": "kube-system",
    "service_account": None,
    "image": "docker.io/library/busybox:1.37",
    "command": ["/bin/sh", "-c", SCRUB],
    "args": None,
}
# The names are misspelt as in openshift-ansible, so that the file which it wrote counts as current.
OPENSHIFT = {
    "name": "recyler-pod-",
    "container": "recyler-container",
    "namespace": "openshift-infra",
    "service_account": "pv-recycler-controller",
    "image": "quay.io/openshift/origin-recycler:v3.11",
    "command": ["/usr/bin/openshift-recycle"],
    "args": ["/scrub"],
}


def render(openshift: bool, **values: Any) -> str:
    """The pod's text; a value that is None takes its default."""
    given = {name: value for name, value in values.items() if value is not None}
    if "command" in given:
        given["args"] = None
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters["json"] = partial(json.dumps, ensure_ascii=False)
    template = environment.from_string(Path(__file__).with_name("pod.yaml.j2").read_text(encoding="utf-8"))
    return template.render({**(OPENSHIFT if openshift else KUBERNETES), **given})


def is_builtin(pod: Any, openshift: bool) -> bool:
    """Whether a pod is the built-in one, with whatever image."""
    try:
        image = pod["spec"]["containers"][0]["image"]
    except (KeyError, IndexError, TypeError):
        return False
    (builtin,) = parse(render(openshift), "the built-in pod")
    builtin["spec"]["containers"][0]["image"] = image
    # Compared as JSON, because to Python false is 0.
    return isinstance(image, str) and json.dumps(pod, sort_keys=True) == json.dumps(builtin, sort_keys=True)
