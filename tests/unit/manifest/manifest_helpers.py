"""Small manifests, and short ways to load them."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._manifest.load import load_manifests

THING = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"


def load(definition=None, *, src=None, parameters=None):
    documents, warnings = load_manifests(src and str(src), definition, parameters)
    return [document.body for document in documents], warnings


def load_one(definition, **options):
    (body,), _ = load(definition, **options)
    return body


def refusal(definition=None, **options):
    with pytest.raises(UpkeepError) as caught:
        load(definition, **options)
    return str(caught.value)


def core(kind, name="a", **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}


def daemonset(api_version="apps/v1", **container):
    return {
        "apiVersion": api_version,
        "kind": "DaemonSet",
        "metadata": {"name": "agent"},
        "spec": {
            "selector": {"matchLabels": {"app": "agent"}},
            "template": {
                "metadata": {"labels": {"app": "agent"}},
                "spec": {"containers": [{"name": "main", "image": "agent:1", **container}]},
            },
        },
    }
