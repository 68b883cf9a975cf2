"""The auth options and K8S_AUTH_* variables of kubernetes.core. A write that lands shows who got in."""

import base64
import contextlib
import json
import select
import socket
import socketserver
import threading

import pytest

from support.rollout.case import assert_names, kubeconfig_for
from support.rollout.objects import PLANTED, manifest, settings

RBAC = "rbac.authorization.k8s.io"


def ways_in(plane):
    """Options, by name."""
    host, key = {"host": plane.url}, {"api_key": plane.tokens["admin"]}
    admin = kubeconfig_for(plane.url, {"certificate-authority": str(plane.ca_cert)}, token=plane.tokens["admin"])
    return {
        "token": {**host, **key, "ca_cert": plane.ca_cert},
        "token, as AWX spells it": {**host, **key, "verify_ssl": True, "ssl_ca_cert": plane.ca_cert},
        "unverified": {**host, **key, "validate_certs": False},
        "unverified, by alias": {**host, **key, "verify_ssl": "No"},
        "certificate": {
            **host,
            "ca_cert": plane.ca_cert,
            "client_cert": plane.client_cert,
            "client_key": plane.client_key,
        },
        "certificate, by alias": {
            **host,
            "ca_cert": plane.ca_cert,
            "cert_file": plane.client_cert,
            "key_file": plane.client_key,
        },
        "kubeconfig": {"kubeconfig": plane.kubeconfig},
        "context": {"kubeconfig": saved(plane, "no-context", admin | {"current-context": "gone"}), "context": "test"},
        "token over a kubeconfig": {
            "kubeconfig": plane.write_kubeconfig("user", {"token": plane.tokens["user"]}),
            **key,
        },
    }


def saved(plane, name, config):
    path = plane.folder / f"{name}.json"
    path.write_text(json.dumps(config))
    return path


def variables(options):
    return {f"K8S_AUTH_{name.upper()}": str(value) for name, value in options.items()}


@pytest.fixture
def bare(case):
    """A case whose tasks are given no way in."""
    case.defaults["kubeconfig"] = None
    return case


@pytest.mark.parametrize("given_as", ["options", "variables"])
def test_every_way_in(plane, bare, given_as):
    for name, way in ways_in(plane).items():
        options = way if given_as == "options" else {"keywords": {"environment": variables(way)}}
        result = bare.roll(settings(name), **options)
        assert bare.mode() == name
        assert plane.tokens["admin"] not in result.output + json.dumps(result), name


def test_variables_of_the_process_and_options_that_beat_them(plane, bare, new_player):
    bare.player = new_player(environment=variables(ways_in(plane)["token, as AWX spells it"]))
    bare.roll(settings())
    assert (bare.mode(), bare.info()["daemonsets"]) == ("one", [])
    assert_names(bare.refuse(settings("two"), api_key=plane.tokens["user"]), "forbidden", 'user "user"')


def test_the_default_kubeconfig(plane, bare):
    bare.roll(settings(), keywords={"environment": {"KUBECONFIG": plane.kubeconfig}})
    assert bare.mode() == "one"


@pytest.mark.parametrize("keywords", [{}, {"async": 100, "poll": 1}], ids=["in process", "as a module"])
def test_a_kubeconfig_given_as_a_dict_works_and_stays_hidden(plane, case, keywords):
    files = {"client-certificate-data": plane.client_cert, "client-key-data": plane.client_key}
    user = {name: base64.b64encode(path.read_bytes()).decode() for name, path in files.items()}
    config = kubeconfig_for(plane.url, {"certificate-authority": str(plane.ca_cert)}, **user)
    result = case.roll(settings(), kubeconfig=config, keywords=keywords)
    assert case.mode() == "one"
    assert user["client-key-data"][40:100] not in result.output + json.dumps(result)


def test_an_exec_plugin_and_a_kubeconfig_that_is_not_rewritten(plane, case):
    version = "client.authentication.k8s.io/v1"
    answer = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": plane.tokens["admin"]}})
    plugin = {"apiVersion": version, "command": "echo", "args": [answer], "interactiveMode": "Never"}
    path = plane.write_kubeconfig("plugin", {"exec": plugin})
    before = path.read_bytes()
    case.roll(settings(), kubeconfig=path)
    assert (case.mode(), path.read_bytes()) == ("one", before)


def test_a_user_name_and_password_are_sent(case):
    proxy = case.proxy()
    case.roll(settings(), kubeconfig=None, host=proxy.url, username="jo", password=PLANTED)
    expected = "Basic " + base64.b64encode(f"jo:{PLANTED}".encode()).decode()
    assert {call.headers["Authorization"] for call in proxy.calls} == {expected}


def test_impersonation(case):
    binding = manifest(f"{RBAC}/v1", "RoleBinding", "team", subjects=[{"kind": "Group", "name": "second"}])
    case.create(binding | {"roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "cluster-admin"}})
    assert_names(case.refuse(settings(), impersonate_user="jo"), 'user "jo"')
    case.roll(settings(), impersonate_user="jo", impersonate_groups=["first", "second"])
    environment = variables({"impersonate_user": "jo", "impersonate_groups": "first,second"})
    case.roll(settings("two"), keywords={"environment": environment})
    assert case.mode() == "two"


def test_what_does_not_get_in_is_told_why(plane, bare, tmp_path):
    (tmp_path / "broken").write_text(f"users: [{PLANTED}")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        nobody = f"https://127.0.0.1:{closed.getsockname()[1]}"
        for options, facts in (
            ({"host": plane.url, "api_key": PLANTED, "ca_cert": plane.ca_cert}, ["credentials|unauthorized"]),
            ({"host": plane.url, "api_key": PLANTED}, ["certificate"]),
            ({"host": nobody, "api_key": PLANTED}, [nobody, "refused"]),
            ({"kubeconfig": tmp_path / "missing"}, ["missing"]),
            ({"kubeconfig": tmp_path / "broken"}, ["broken"]),
            ({"kubeconfig": plane.kubeconfig, "context": "elsewhere"}, ["elsewhere"]),
            ({}, ["kubeconfig"]),
        ):
            assert_names(bare.refuse(settings(), **options), *facts)


class Tunnel(socketserver.StreamRequestHandler):
    """An HTTP proxy that leads to the test's API server, whatever it is asked for."""

    def handle(self):
        self.server.requests.append(b"".join(iter(self.rfile.readline, b"\r\n")).decode())
        with socket.create_connection(self.server.target) as upstream, contextlib.suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            peers = {upstream: self.connection, self.connection: upstream}
            while data := (source := select.select(list(peers), [], [])[0][0]).recv(65536):
                peers[source].sendall(data)


@pytest.fixture
def tunnel(plane):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads, server.requests, server.target = True, [], ("127.0.0.1", plane.port)
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_proxy_its_headers_and_its_exceptions(case, tunnel):
    proxy = f"http://127.0.0.1:{tunnel.server_address[1]}"
    case.roll(settings(), proxy=proxy, no_proxy="example.test,127.0.0.1")
    assert tunnel.requests == []

    headers = {"proxy_basic_auth": f"jo:{PLANTED}", "user_agent": "upkeep-test"}
    case.roll(settings("two"), proxy=proxy, no_proxy="example.test", proxy_headers=headers)
    assert case.mode() == "two"
    assert_names(tunnel.requests[0], "CONNECT", "upkeep-test", "Proxy-Authorization: Basic")
