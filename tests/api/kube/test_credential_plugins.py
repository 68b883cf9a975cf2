"""A kubeconfig's `exec`, beside kubectl."""

import json
import time
from types import SimpleNamespace

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube import exec_plugin, session
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import ApiError, concurrently
from support.kube.home import EXEC_V1, PLANTED, config, credential, web_token, who_is


def in_seconds(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%S.123456789Z", time.gmtime(time.time() + seconds))


@pytest.fixture
def answer(home, api_server):
    """Sets what the default kubeconfig's plugin prints. It fails once the file `answer` is gone."""
    home.write(config(api_server, home.plugin(f"cat {home.folder}/answer")))
    return lambda **status: home.write(credential(**status), "answer")


@pytest.fixture
def ten_minutes_pass(monkeypatch):
    return lambda: monkeypatch.setattr(session, "time", SimpleNamespace(time=lambda: time.time() + 600))


def names(client):
    return set(concurrently(lambda _: who_is(client)["username"], range(16)))


def test_it_runs_once_for_each_lifetime_of_a_token(home, api_server, answer, ten_minutes_pass):
    answer(token=api_server.tokens["user"], expirationTimestamp=in_seconds(300))
    client = home.client()
    assert (names(client), home.runs) == ({"user"}, 1)
    answer(token=api_server.tokens["admin"], expirationTimestamp=in_seconds(900))
    ten_minutes_pass()
    assert (names(client), home.runs) == ({"admin"}, 2)


def test_it_runs_once_more_when_the_token_is_rejected(home, api_server, answer):
    answer(token="revoked")
    client = home.client()
    answer(token=api_server.tokens["user"])
    assert (names(client), home.runs) == ({"user"}, 2)


def test_a_failed_renewal_matters_only_once_the_token_is_rejected(home, api_server, answer, ten_minutes_pass):
    answer(token=api_server.tokens["user"], expirationTimestamp=in_seconds(300))
    valid = home.client()
    path = answer(token=PLANTED)
    revoked = home.client()
    path.unlink()
    ten_minutes_pass()
    assert (names(valid), home.runs) == ({"user"}, 3)
    with pytest.raises(ApiError, match=r"(?s)did not accept.*bin/plugin.*exit code 1.*No such file"):
        who_is(revoked)


def test_a_client_certificate_and_its_renewal(home, api_server, answer, ten_minutes_pass):
    pair = {"clientCertificateData": api_server.client_cert, "clientKeyData": api_server.client_key}
    answer(expirationTimestamp=in_seconds(300), **{name: path.read_text() for name, path in pair.items()})
    assert home.agreed_name() == "admin"
    client = home.client()
    assert names(client) == {"admin"}
    answer(token=api_server.tokens["user"])
    ten_minutes_pass()
    assert names(client) == {"user"}


@pytest.mark.parametrize("command", ["../bin/plugin", "plugin"])
@pytest.mark.parametrize("cluster_info", [True, False])
def test_it_is_given_what_kubectl_gives_it(home, api_server, command, cluster_info):
    script = f"""echo [$KUBERNETES_EXEC_INFO, "\\"$PWD $1 $OWN $INHERITED\\"]" >>{home.folder}/given
        echo '{credential(token=api_server.tokens["user"])}'"""
    fields = {"args": ["a  $b"], "env": [{"name": "OWN", "value": "own"}], "provideClusterInfo": cluster_info}
    user = home.plugin(script, command=command, interactiveMode="IfAvailable", **fields)
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"audience": "x"}}
    home.write(config(api_server, user, {"extensions": [extension], "tls-server-name": "localhost"}))
    home.environment |= {"OWN": "lost", "INHERITED": "kept", "PATH": f"{home.folder}/bin:{home.environment['PATH']}"}
    assert home.agreed_name() == "user"
    theirs, ours = map(json.loads, (home.folder / "given").read_text().splitlines())
    assert ours == theirs
    assert ours[1] == f"{home.folder} a  $b own kept"


def test_it_is_not_run_beside_other_credentials(home, api_server):
    plugin, token = home.plugin("exit 1"), api_server.tokens["user"]
    pair = {"client-certificate": str(api_server.client_cert), "client-key": str(api_server.client_key)}
    for others, name in (({"token": token}, "user"), (pair, "admin")):
        home.write(config(api_server, plugin | others))
        assert home.agreed_name() == name
    home.write(config(api_server, plugin))
    assert home.agreed_name(f"--token={token}", api_key=token) == "user"
    assert home.runs == 0


@pytest.mark.parametrize(
    ("script", "fields", "cause"),
    [
        ("echo session expired >&2; exit 3", {}, "exit code 3.\nsession expired"),
        ("", {"command": "not-installed"}, "not-installed of user test was not found"),
        ("", {"command": "./config"}, "cannot be run: Permission denied"),
        (f"echo {PLANTED}", {}, "other than an ExecCredential"),
        ("", {}, "other than an ExecCredential"),
        (f"echo '{credential()}'", {}, "neither a token nor"),
        (f"echo '{credential(clientKeyData=PLANTED)}'", {}, "neither a token nor"),
        (f"echo '{credential(token=PLANTED, expirationTimestamp='soon')}'", {}, "other than an ExecCredential"),
        (f"echo '{credential(token=PLANTED)}'", {"apiVersion": f"{EXEC_V1}beta1"}, "v1beta1"),
        ("", {"interactiveMode": "Always"}, "no terminal"),
    ],
)
def test_a_failure_names_the_plugin_and_never_goes_on_anonymously(home, api_server, script, fields, cause):
    home.write(config(api_server, home.plugin(script, installHint="Install it.", **fields)))
    for message in (home.agreed_refusal(), home.refusal(host=api_server.url)):
        assert message.startswith("The credential plugin ")
        assert cause in message
        assert message.endswith("Install it.")


def test_secrets_are_struck_from_its_complaint(home, api_server):
    token = web_token(sub="jo")
    script = f"""echo "$@" $API_TOKEN $PROFILE {token} http://jo:{PLANTED}-4@proxy >&2
        set -x; echo '{credential(token=f"{PLANTED}-5")}'; exit 1"""
    variables = [{"name": "API_TOKEN", "value": f"{PLANTED}-3"}, {"name": "PROFILE", "value": "production"}]
    arguments = [f"--client-secret={PLANTED}-1", "--password", f"{PLANTED}-2"]
    home.write(config(api_server, home.plugin(script, args=arguments, env=variables)))
    message = home.refusal()
    assert "production" in message
    assert token not in message


@pytest.mark.parametrize(
    "script",
    [
        f"echo got {PLANTED} >&2; echo '{credential(token=PLANTED)}'; exit 1",
        f"echo got {PLANTED} >&2; echo {PLANTED}",
        f"echo 'got ?refresh_token={PLANTED}&client_secret={PLANTED}' >&2; exit 1",
        f"echo 'got {json.dumps({'access_token': PLANTED, 'SessionToken': PLANTED})}' >&2; exit 1",
    ],
)
def test_a_token_that_it_obtained_is_struck_too(home, api_server, script):
    home.write(config(api_server, home.plugin(script)))
    assert "got " in (message := home.refusal())
    assert "********" in message


def test_one_that_hangs_is_stopped(home, api_server, monkeypatch):
    monkeypatch.setattr(exec_plugin, "TIMEOUT_SECONDS", 1)
    home.write(config(api_server, home.plugin("echo enter the code ABCD >&2; exec sleep 600")))
    message = home.refusal()
    assert "no answer in 1 s" in message
    assert "enter the code ABCD" in message
