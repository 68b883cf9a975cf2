"""The server and the user that a run says it acts on."""

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Client


def test_the_user_is_the_servers_name_and_not_the_kubeconfigs_label(api_server):
    kubeconfig = api_server.write_kubeconfig("label", {"token": api_server.tokens["user"]})
    assert Client({"kubeconfig": str(kubeconfig)}, {}).identity == f"{api_server.url} as user"
