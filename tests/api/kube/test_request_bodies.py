"""urllib3 treats DELETE as a method without a body, and ours carries the precondition."""

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Ref
from support.kube.home import config


def test_a_delete_spares_an_object_with_another_uid(home, api_server):
    home.write(config(api_server))
    api_server.kubectl("create", "configmap", "precondition")
    client, ref = home.client(), Ref("v1", "ConfigMap", "precondition", "default")
    assert not client.delete(ref, uid="another")
    assert client.delete(ref, uid=api_server.kubectl.get("configmap", "precondition")["metadata"]["uid"])
    assert api_server.kubectl("get", "configmap", "precondition", "--ignore-not-found") == ""
