"""A rollout without Ansible, and objects of any kind, for the tests in which only the manifests matter."""

import json
import re

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.auth import AUTH_ARGUMENT_SPEC
from ansible_collections.upkeep.cluster.plugins.module_utils._manifest.load import load_manifests
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.engine import roll_out
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import ARGUMENT_SPEC

from .api import Refused
from .objects import PLANTED

_CLUSTER_WIDE = re.compile("Namespace|PersistentVolume|Cluster.*|.*(Class|Definition|Configuration)|Validating.*|API.*")


class Direct:
    """Each result has `warnings`, as one text."""

    def __init__(self, case):
        self.case = case

    def roll(self, *objects, **options):
        result = self.run(*objects, **options)
        assert "msg" not in result, result["msg"]
        return result

    def refuse(self, *objects, **options):
        result = self.run(*objects, **options)
        assert not result["changed"]
        return result["msg"]

    def fail(self, *objects, **options):
        return self.run(*objects, **options)["msg"]

    def run(self, *objects, check_mode=False, diff=False, **options):
        given = self.case.options(list(objects) or None, **options)
        given["kubeconfig"] = json.loads(json.dumps(given["kubeconfig"], default=str))
        params = ArgumentSpecValidator(ARGUMENT_SPEC | AUTH_ARGUMENT_SPEC).validate(given).validated_parameters
        documents, warnings = load_manifests(
            None, list(objects) or None, None, identity_only=params["state"] == "absent"
        )
        try:
            result = roll_out(params, documents, {}, check_mode=check_mode, show_diff=diff, warn=warnings.append)
        except UpkeepError as error:
            result = {**error.fields, "msg": error.message}
        result["warnings"] = "\n".join(warnings)
        assert PLANTED not in json.dumps(result)
        return result

    def path(self, body):
        kind, version = body["kind"], body["apiVersion"]
        scope = "" if _CLUSTER_WIDE.fullmatch(kind) else f"/namespaces/{self.case.namespace}"
        plural = f"{kind}es" if kind.endswith("s") else f"{kind[:-1]}ies" if kind.endswith("y") else f"{kind}s"
        return f"/{'apis' if '/' in version else 'api'}/{version}{scope}/{plural.lower()}/{body['metadata']['name']}"

    def get(self, body):
        try:
            return self.case.api.call("GET", self.path(body))
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return None

    def create(self, manager, body):
        return self.case.api.call("POST", self.path(body).rpartition("/")[0], body, fieldManager=manager)

    def apply(self, manager, body):
        patch_type = "application/apply-patch+yaml"
        return self.case.api.call("PATCH", self.path(body), body, patch_type, fieldManager=manager, force="true")

    def patch(self, manager, body, **change):
        patch_type = "application/strategic-merge-patch+json"
        return self.case.api.call("PATCH", self.path(body), change, patch_type, fieldManager=manager)
