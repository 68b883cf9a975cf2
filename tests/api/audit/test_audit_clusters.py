"""`audit` with one inventory host for each cluster, against real API servers."""

import contextlib
import json
import re
import socket
import subprocess
import sys
from datetime import datetime

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from support import awx, paths
from support.api_proxy import ApiProxy
from support.rollout.api import Api
from support.rollout.case import assert_names, kubeconfig_for
from support.rollout.fleet import FEW, FLEET
from support.rollout.objects import PLANTED

WRONG_TOKEN = f"{PLANTED}-wrong-token"


def host(kubeconfig, **variables):
    return {"upkeep_kubeconfig": kubeconfig, **variables}


def states(run):
    return {name: row["state"] for name, row in run.rows.items()}


def texts(row, topic):
    return [finding["text"] for finding in row["findings"] if finding["topic"] == topic]


def account(plane, name, *roles, namespace=None):
    """A kubeconfig for a user who has these ClusterRoles of the example."""
    plane.kubectl("apply", "--filename", paths.ROOT / "examples/rbac/audit.yaml")
    binding = ["rolebinding", f"--namespace={namespace}"] if namespace else ["clusterrolebinding"]
    for role in roles:
        plane.kubectl("create", *binding, f"{name}-{role}", f"--clusterrole={role}", f"--user={name}")
    return plane.write_kubeconfig(name, {"token": plane.tokens["admin"], "as": name})


def with_expired_certificate(plane):
    valid = x509.load_pem_x509_certificate(plane.client_cert.read_bytes())
    builder = x509.CertificateBuilder(
        valid.issuer, valid.subject, valid.public_key(), 1, datetime(2020, 1, 1), datetime(2021, 1, 1)
    )
    authority = serialization.load_pem_private_key((plane.folder / "ca.key").read_bytes(), None)
    path = plane.folder / "expired.crt"
    path.write_bytes(builder.sign(authority, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))
    return plane.write_kubeconfig("expired", {"client-certificate": str(path), "client-key": str(plane.client_key)})


@pytest.fixture(scope="module")
def mixed(audit, quiet, busy, tmp_path_factory):
    """One run over two clusters that answer, and every way in which one may not."""
    hung_plugin = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": sys.executable,
        "args": ["-c", "import signal; signal.pause()"],
    }
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent, contextlib.ExitStack() as stack:
        closed.bind(("127.0.0.1", 0))
        stalling = stack.enter_context(contextlib.closing(ApiProxy(Api(quiet.kubeconfig).connect)))
        stalling.before = lambda call: "daemonsets" in call.path and stalling.closed.wait() and None
        hosts = {
            "down": host(kubeconfig_for(f"https://127.0.0.1:{closed.getsockname()[1]}", token=WRONG_TOKEN)),
            "silent": host(kubeconfig_for(f"https://127.0.0.1:{silent.getsockname()[1]}"), upkeep_audit_timeout=2),
            "stalling": host(kubeconfig_for(stalling.url), upkeep_audit_timeout=10, report_namespace="default"),
            "plugin": host(quiet.write_kubeconfig("plugin", {"exec": hung_plugin}), upkeep_audit_timeout="2s"),
            "refusing": host(quiet.write_kubeconfig("wrong", {"token": WRONG_TOKEN})),
            "expired": host(with_expired_certificate(quiet)),
            "no-file": host("missing.yaml", ansible_connection="not.installed.kubectl"),
            "no-context": host(quiet.kubeconfig, upkeep_context="prod"),
            "misspelt": {"upkeep_kubeconfg": quiet.kubeconfig},
            "undefined": host(kubeconfig_for("{{ nowhere }}", token=WRONG_TOKEN)),
            "pasted": host(yaml.safe_dump(kubeconfig_for(quiet.url, token=WRONG_TOKEN))),
            "quiet": host(quiet.kubeconfig),
            "busy": host(busy.plane.kubeconfig, openshift_certificate_expiry_warning_days="30"),
        }
        return audit({"clusters": hosts}, "-vvv", "--forks=13", env={"KUBECONFIG": quiet.kubeconfig})


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("down", "no answer from the API server"),
        ("silent", r"No complete answer within 2 s \(upkeep_audit_timeout\)"),
        ("stalling", "No complete answer within 10 s"),
        ("plugin", "No complete answer within 2 s .* The login had not ended"),
        ("refusing", "did not accept the credentials"),
        ("expired", "client certificate expired on 2021-01-01. .* did not accept the credentials"),
        ("no-file", "missing.yaml: there is no such file"),
        ("no-context", "no context prod, only admin"),
        ("misspelt", "neither upkeep_kubeconfig nor upkeep_context. Is upkeep_kubeconfg meant"),
        ("undefined", "'nowhere' is undefined"),
        ("pasted", "must be a path or a dictionary"),
    ],
)
def test_a_cluster_that_cannot_be_read_is_a_row_that_says_why(mixed, name, cause):
    row = mixed.rows[name]
    assert (row["state"], row["pods"]) == ("unread", None)
    for text in (row["error"], mixed.failed[name]):
        assert_names(text, cause)
    assert re.search(rf"^{name} +not read .*\? +\? +\?$", mixed.output, re.M)


def test_the_others_are_still_read_and_do_not_fail(mixed):
    assert (mixed.returncode, mixed.json["outcome"], mixed.changed) == (2, "failed", [])
    assert (states(mixed)["quiet"], states(mixed)["busy"]) == ("clean", "attention")
    assert not mixed.failed.keys() & {"quiet", "busy"}
    assert (mixed.rows["quiet"]["kubelets"], mixed.rows["quiet"]["skew"]) == ({f"v{paths.OLD}": ["only"]}, 0)
    assert mixed.rows["stalling"]["api_server"] == f"v{paths.OLD}"


def test_it_finds_what_runs_have_left_behind(mixed, busy):
    row, space = mixed.rows["busy"], busy.namespace
    assert (row["paused_daemonsets"], row["troubled_releases"]) == ([f"{space}/canary"], [f"{space}/shop"])
    assert f"{space}/stale" in row["stale_daemonsets"]
    holder = re.escape(busy.holder)
    expected = [
        f"DaemonSet {space}/canary is paused since",
        f"Release {space}/shop has an unfinished rollout",
        f"DaemonSet {space}/halfway has an unfinished rollout",
        f"Patching is still due on {FLEET[-4]}.$",
        rf"Unfinished node patch \(cordoned\) on {FLEET[-3]}",
        f"Taint upkeep.cluster/maintenance-pending on {FLEET[-2]}",
        rf"Unfinished node upgrade \(1.34.3, cordoned\) on {FLEET[-1]}",
        f"The cluster is locked by {holder}.*, last renewed 20",
        f"DaemonSet {space}/halfway is locked by {holder}",
        f"Release {space}/shop is locked by {holder}",
    ]
    for text, pattern in zip(texts(row, "work"), expected, strict=True):
        assert re.match(pattern, text)
    assert row["skew"] == 4
    assert_names(*texts(row, "skew"), f"v1.29.4 on {FEW[0]} is 4 minors behind .* more than the skew policy allows")
    assert "upgrade {{ 6 * 7 }} &lt;b&gt;" in mixed.page


def test_certificates_have_the_ends_of_their_files(mixed, quiet):
    def end(name):
        certificate = x509.load_pem_x509_certificate((quiet.folder / name).read_bytes())
        return certificate.not_valid_after_utc.strftime("%Y-%m-%dT%H:%M:%SZ")

    def ends(name):
        return {each["name"]: each["ends"] for each in mixed.rows[name]["certificates"]}

    assert ends("quiet") == {
        "kubeconfig's client": end("admin.crt"),
        "kubeconfig's CA": end("ca.crt"),
        "API server": end("server.crt"),
        "client CA": end("ca.crt"),
        "etcd, kubelets, and the control plane's clients": None,
    }
    assert (ends("refusing")["API server"], ends("down")["API server"]) == (end("server.crt"), None)
    assert len(texts(mixed.rows["busy"], "certificate")) == 4


def test_it_shows_no_secret_writes_nothing_and_leaves_no_process(mixed, quiet):
    everything = mixed.output + mixed.page + json.dumps([mixed.json, mixed.results])
    assert PLANTED not in everything
    events = [json.loads(line) for line in quiet.audit_log.read_text().splitlines()]
    ours = [event for event in events if event.get("userAgent") == "upkeep.cluster"]
    assert {event["verb"] for event in ours if "selfsubjectreviews" not in event["requestURI"]} == {"get", "list"}
    assert f"{sys.executable} -c import signal" not in subprocess.check_output(["ps", "-ewwo", "args"], text=True)


def test_a_user_with_some_rights_is_never_clean(audit, quiet, busy):
    hosts = {
        "all": host(account(quiet, "all", "upkeep-audit", "upkeep-audit-releases")),
        "no-secrets": host(account(quiet, "most", "upkeep-audit"), report_namespace="kube-public"),
        "one-namespace": host(account(quiet, "one", "upkeep-audit", namespace="default"), report_namespace="default"),
        "none": host(account(quiet, "none"), report_namespace="kube-system"),
        "config": host(account(busy.plane, "most", "upkeep-audit")),
    }
    run = audit({"clusters": hosts}, core="newest")
    assert list(states(run).values()) == ["clean", "partial", "partial", "unread", "attention"]
    assert list(run.failed) == ["none"]
    unread = {name: json.dumps(row["unread"]) for name, row in run.rows.items()}
    assert_names(unread["no-secrets"], "releases", "journals")
    assert_names(unread["one-namespace"], "Nodes", "client CA certificate", "cluster's lock", "list Pod objects")
    assert_names(unread["config"], f"may not .*read Secret {busy.namespace}/")
    assert re.search(r"^config +to look at, partly read ", run.output, re.M)


@pytest.fixture
def contexts(quiet, busy, tmp_path):
    """Both clusters in one kubeconfig, whose current context is `quiet`."""
    planes = {"quiet": quiet, "busy": busy.plane}
    files = [plane.write_kubeconfig(name, {"token": plane.tokens["admin"]}) for name, plane in planes.items()]
    first, second = (json.loads(path.read_text()) for path in files)
    merged = first | {key: first[key] + second[key] for key in ("clusters", "users", "contexts")}
    (tmp_path / "config").write_text(json.dumps(merged))
    return tmp_path / "config"


def credential_of(plane):
    return {"K8S_AUTH_HOST": plane.url, "K8S_AUTH_API_KEY": plane.tokens["admin"], "K8S_AUTH_VERIFY_SSL": "false"}


def test_each_context_is_read_whatever_the_environment_says(audit, quiet, busy, contexts):
    hosts = {name: {"upkeep_context": "{{ inventory_hostname }}"} for name in ("quiet", "busy")}
    env = {"KUBECONFIG": contexts, "K8S_AUTH_CONTEXT": "quiet", **credential_of(quiet)}
    run = audit({"any_name": hosts}, "--extra-vars=report_fail_on=paused", env=env, core="oldest")
    assert [row["server"] for row in run.rows.values()] == [quiet.url, busy.plane.url]
    assert_names(run.output, r"Ignored, [^.]*K8S_AUTH_HOST")
    assert list(run.failed) == ["busy"]
    assert re.fullmatch(r"DaemonSet \S+/canary is paused since [^\n]*", run.failed["busy"])
    assert busy.holder in texts(run.rows["busy"], "work")[-1]

    alone = audit({"any_name": hosts}, "--extra-vars=report_fail_on=paused", "--limit=busy", env=env)
    assert (alone.json["server"], alone.json["outcome"]) == (busy.plane.url, "failed")
    assert (len(alone.json["daemonsets"]), alone.failed) == (3, run.failed)


def test_hosts_that_lead_to_one_cluster_both_fail(audit, quiet, busy, contexts):
    hosts = {
        "forgot-its-context": host(contexts),
        "other-address": host(quiet.kubeconfig, upkeep_api_host=f"localhost:{quiet.port}"),
        "busy": host(contexts, upkeep_context="busy"),
    }
    run = audit({"clusters": hosts})
    assert list(states(run).values()) == ["duplicate", "duplicate", "attention"]
    assert run.failed.keys() == {"forgot-its-context", "other-address"}
    assert "leads to the same cluster as other-address" in run.failed["forgot-its-context"]


def test_hosts_that_share_a_kubeconfig_are_still_one_clusters(audit, quiet):
    run = audit({"workers": {name: host(quiet.kubeconfig) for name in "ab"}}).succeeded()
    assert ("format" in run.json, run.json["server"]) == (False, quiet.url)


def test_an_awx_job_gets_one_artifact_for_all_though_a_cluster_fails(busy, contexts, tmp_path):
    hosts = tmp_path / "hosts.ini"
    hosts.write_text('[clusters]\ngone\nquiet\nbusy\n[clusters:vars]\nupkeep_context="{{ inventory_hostname }}"\n')
    answers = {"openshift_certificate_expiry_warning_days": 0}
    job = awx.launch("audit", tmp_path / "job", {"KUBECONFIG": contexts}, answers, inventory=hosts)
    report = job.report
    assert (job.status, report["cluster_read"], report["failures"][0]["host"]) == ("failed", False, "gone")
    found = {state: names for state, names in report["clusters"].items() if names}
    assert found == {"unread": ["gone"], "attention": ["busy"], "clean": ["quiet"]}
    assert (report["pods"]["stale"], report["paused_daemonsets"]) == (5, [f"busy:{busy.namespace}/canary"])
