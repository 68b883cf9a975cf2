"""The server and the user that a run says it acts on."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Client
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.cluster import take_snapshot
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.page import render_page
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.table import render_table
from support.kube.home import config
from support.kube.servers import Recorder, serving
from support.report_runs import report_of


def test_the_user_is_the_servers_name_and_not_the_kubeconfigs_label(api_server):
    kubeconfig = api_server.write_kubeconfig("label", {"token": api_server.tokens["user"]})
    assert Client({"kubeconfig": str(kubeconfig)}, {}).identity == f"{api_server.url} as user"


def test_a_certificate_or_a_service_accounts_token_tells_without_a_request(home, api_server, nowhere):
    api_server.kubectl("create", "serviceaccount", "identity")
    token = api_server.kubectl("create", "token", "identity")
    pair = {"client-certificate": str(api_server.client_cert), "client-key": str(api_server.client_key)}
    for user in (pair, {"token": token.strip()}):
        home.write(config(api_server, user))
        name = home.agreed_name()
        assert home.client(host=nowhere).identity == f"{nowhere} as {name}"
        assert home.client(impersonate_user="jo").user == f"jo (impersonated by {name})"


def test_a_label_is_called_one_where_the_server_does_not_tell(home, legacy_api_server):
    home.write(config(legacy_api_server))
    assert home.client().user == "the kubeconfig's user test"


@pytest.mark.parametrize(
    ("status", "user", "asked"),
    [
        (201, "jo", ["selfsubjectreviews"]),
        (404, "sam", ["selfsubjectreviews", "~"]),
        (503, "an unnamed user", ["selfsubjectreviews"]),
    ],
)
def test_the_server_is_asked_once_and_only_when_the_user_is_shown(home, status, user, asked):
    def answer(path, *_):
        if path.endswith("/users/~"):
            return 200, {"metadata": {"name": "sam"}}
        return status, {"status": {"userInfo": {"username": "jo"}}}

    with serving(Recorder, answer=answer) as server:
        client = home.client(host=f"http://{server.address}", api_key="opaque")
        assert server.seen == []
        assert client.identity == client.identity == f"http://{server.address} as {user}"
    assert [path.rpartition("/")[2] for path, *_ in server.seen] == asked


def test_the_report_has_both(home, api_server, nowhere):
    home.write(config(api_server, {"token": api_server.tokens["admin"], "as": "<b>jo"}))
    before = take_snapshot(home.client, None, with_pods=False)
    report = report_of(before=before, after=take_snapshot(lambda: home.client(context="gone"), None, with_pods=True))
    assert (report["server"], report["user"]) == (api_server.url, "<b>jo (impersonated by the kubeconfig's user test)")
    assert f"{api_server.url} as <b>jo" in render_table(report, {})
    assert f"{api_server.url} as &lt;b&gt;jo" in render_page(report)
