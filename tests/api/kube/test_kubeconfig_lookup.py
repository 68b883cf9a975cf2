"""Kubeconfigs under Ansible Vault and in a role's files, in one run of ansible-playbook."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

from support.kube.home import PLANTED, config, credential
from support.kube.servers import Proxy, serving
from support.playbook import run_playbook

ROLLOUT, INFO = "upkeep.cluster.k8s_daemonset_rollout", "upkeep.cluster.k8s_daemonset_info"
NAMESPACE = "kubeconfig-lookup"
ON_HOST = {"delegate_to": "other"}


def vaulted(content, password="right"):
    text = yaml.safe_dump(content) if isinstance(content, dict) else content
    return VaultLib().encrypt(text, VaultSecret(password.encode()))


def write_task(name, keywords=(), **options):
    definition = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}
    return {"name": name, ROLLOUT: {"namespace": NAMESPACE, "definition": definition, **options}, **dict(keywords)}


@pytest.fixture
def proxy(api_server):
    with serving(Proxy, target=api_server.port, login=f"jo:{PLANTED}") as server:
        yield server


def report_task(kubeconfig):
    return {"upkeep.cluster._report": {"step": "end", "cluster": {"api": {"kubeconfig": kubeconfig}}}}


def test_each_is_found_and_opened_and_leaves_no_trace(home, api_server, proxy, nowhere):
    api_server.kubectl("create", "namespace", NAMESPACE)
    token, files = api_server.tokens["admin"], "project/roles/site/files"
    pair = {"client-certificate": "admin.crt", "client-key": "admin.key"}
    home.write(config(api_server, pair, {"certificate-authority": "ca.crt"}), f"{files}/plain")
    for path in (api_server.ca_cert, api_server.client_cert, api_server.client_key):
        shutil.copy(path, home.folder / files)
    home.write(vaulted(api_server.client_key.read_text()), f"{files}/vaulted.key")
    home.write(vaulted(config(api_server, pair | {"client-key": "vaulted.key"})), f"{files}/vaulted")
    absolute = home.write(vaulted(config(api_server)), "vaulted")
    home.write(vaulted(config(api_server), "wrong"), f"{files}/locked")
    home.write(config(api_server, None, {"server": nowhere}), f"{files}/on-both")
    for name in ("on-both", "host-only"):
        home.write(config(api_server, {"token": api_server.tokens["controllers"]}), f"host/{name}")
    home.write(config(api_server, home.plugin('cat "$ANSWER"')), f"{files}/plugin")
    answer = home.write(credential(token=api_server.tokens["controllers"]), "answer")
    far = {"server": "https://api.cluster.test", "tls-server-name": "localhost"}
    home.write(config(api_server, None, far), f"{files}/far")
    writes = [
        write_task("plain", kubeconfig="plain"),
        write_task("vaulted", kubeconfig="vaulted"),
        write_task("variable", {"environment": {"KUBECONFIG": absolute}}),
        write_task("proxied", {"environment": {"HTTPS_PROXY": "{{ proxy }}"}}, kubeconfig="far"),
        write_task("proxy-option", kubeconfig="far", proxy="{{ proxy }}"),
        write_task("proxy-option-on-host", ON_HOST, kubeconfig="far", proxy="{{ proxy }}"),
        write_task("proxy-option-async", {"async": 100, "poll": 1}, kubeconfig="far", proxy="{{ proxy }}"),
        write_task("plugin", {"environment": {"ANSWER": answer}}, kubeconfig="plugin"),
        write_task("async", {"async": 100, "poll": 1}, kubeconfig=absolute),
        write_task("plain-on-host", ON_HOST, kubeconfig="{{ role_path }}/files/plain"),
        write_task("vaulted-on-host", ON_HOST, kubeconfig="vaulted"),
        write_task("host-only", ON_HOST, kubeconfig="host-only"),
        write_task("on-both", ON_HOST, kubeconfig="on-both"),
    ]
    others = [
        {"name": "locked", INFO: {"kubeconfig": "locked"}, "ignore_errors": True},
        {**report_task("plugin"), "environment": {"ANSWER": answer}},
        report_task("vaulted"),
    ]
    home.write(json.dumps(writes + others, default=str), "project/roles/site/tasks/main.yml")
    play = {"hosts": "localhost", "gather_facts": False, "roles": ["site"]}
    other = {"ansible_connection": "elsewhere", "ansible_python_interpreter": sys.executable}
    variables = {"proxy": f"http://jo:{PLANTED}@{proxy.address}"}
    (temporary := home.folder / "temporary").mkdir()
    run = run_playbook(
        home.write(json.dumps([play]), "project/play.yml"),
        *("-vvv", "--vault-password-file", home.write("right", "password")),
        *("--inventory", home.write({"all": {"hosts": {"other": other}}}, "hosts.yml")),
        *("--extra-vars", f"@{home.write(variables, 'variables.yml')}"),
        cwd=home.folder,
        env={
            **dict.fromkeys(("TMPDIR", "ANSIBLE_HOME", "ANSIBLE_REMOTE_TMP", "ANSIBLE_ASYNC_DIR"), temporary),
            "ANSIBLE_CONNECTION_PLUGINS": Path(__file__).parents[2] / "support/kube/connection",
            "UPKEEP_TEST_HOST_FOLDER": home.folder / "host",
        },
    ).succeeded()

    written = api_server.kubectl.get("configmaps", f"--namespace={NAMESPACE}")["items"]
    assert {item["metadata"]["name"] for item in written} >= {task["name"] for task in writes}
    assert home.runs == 2  # once for each task that uses the plugin
    assert "locked cannot be decrypted" in run.results[len(writes)]["msg"]
    assert f"{api_server.url} as controllers" in run.output
    report = json.loads((home.folder / "upkeep-reports/latest.json").read_text())
    assert (report["user"], report["cluster_error"]) == ("admin", None)
    left = [path for folder in (temporary, home.folder / "upkeep-reports") for path in folder.rglob("*")]
    traces = run.output + json.dumps(run.results) + "".join(path.read_text() for path in left if path.is_file())
    for secret in (token, api_server.tokens["controllers"], PLANTED, "PRIVATE KEY", "client-key-data"):
        assert secret not in traces
