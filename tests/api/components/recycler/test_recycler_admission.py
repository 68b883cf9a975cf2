"""The warning that the cluster would reject the recycler pod. Pod Security is real; OpenShift's SCC review is not."""

import contextlib
import http.client
import json
import ssl

import pytest
import yaml

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Client
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.admission import Admission
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.builtin import render
from support.api_proxy import ApiProxy, Reply, status_object
from support.control_plane import ControlPlane, free_port
from support.kubectl import wait_until
from support.upgrade.simulated import SimulatedCluster

BINDER = "system:serviceaccount:kube-system:persistent-volume-binder"
ENFORCE = "pod-security.kubernetes.io/enforce"
NOT_CHECKED = "Whether the cluster admits the recycler pod was not checked. "


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    """The admin is exempt from Pod Security, so a dry run in the admin's own name would pass everywhere."""
    folder = tmp_path_factory.mktemp("admission")
    security = {"apiVersion": "pod-security.admission.config.k8s.io/v1", "kind": "PodSecurityConfiguration"}
    plugins = [{"name": "PodSecurity", "configuration": {**security, "exemptions": {"usernames": ["admin"]}}}]
    config = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration", "plugins": plugins}
    (folder / "admission.json").write_text(json.dumps(config))
    with ControlPlane(folder, flags={"kube-apiserver": ["--admission-control-config-file=admission.json"]}) as running:
        levels = ("privileged", "baseline", "restricted")
        running.kubectl.apply(*(resource("Namespace", level, labels={ENFORCE: level}) for level in levels))
        yield running


def resource(kind, name, **metadata):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, **metadata}}


def warnings(namespace, openshift=False, **auth):
    template = yaml.safe_load(render(openshift, namespace=namespace))
    admission = Admission(lambda more: Client(auth | more, {}), openshift)
    return list(admission.warnings({"nfs": template, "hostpath": template}))


def login(plane, user="admin"):
    return {"host": plane.url, "ca_cert": str(plane.ca_cert), "api_key": plane.tokens[user]}


@pytest.fixture
def proxy(legacy_api_server):
    context = ssl.create_default_context(cafile=legacy_api_server.ca_cert)
    context.load_cert_chain(legacy_api_server.client_cert, legacy_api_server.client_key)
    port = legacy_api_server.port
    with contextlib.closing(ApiProxy(lambda: http.client.HTTPSConnection("127.0.0.1", port, context=context))) as made:
        yield made


@pytest.mark.parametrize(
    ("namespace", "rejected", "cause"),
    [
        ("privileged", [], ""),
        ("baseline", ["hostPath"], 'violates PodSecurity "baseline:latest": hostPath volumes'),
        ("restricted", ["nfs", "hostPath"], "runAsUser=0"),
        ("missing", ["nfs", "hostPath"], 'namespaces "missing" not found'),
    ],
)
def test_each_volume_type_is_judged_as_the_controllers_pod(plane, namespace, rejected, cause):
    found = warnings(namespace, **login(plane))
    for volume_type, warning in zip(rejected, found, strict=True):
        assert warning.startswith(f"Namespace {namespace} would reject the recycler pod for {volume_type} volumes")
        assert cause in warning
    assert plane.kubectl.get("pods", "-n", namespace)["items"] == []


def test_a_real_volume_is_used_and_its_running_recycler_is_no_rejection(plane):
    spec = {"capacity": {"storage": "1Mi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/data"}}
    plane.kubectl.apply(
        resource("PersistentVolume", "data") | {"spec": spec | {"persistentVolumeReclaimPolicy": "Recycle"}},
        resource("Namespace", "busy"),
        resource("Pod", "recycler-for-data", namespace="busy")
        | {"spec": {"containers": [{"name": "a", "image": "a"}]}},
    )
    assert warnings("busy", **login(plane)) == []
    assert "recycler-for-data" in warnings("baseline", **login(plane))[0]


def test_a_user_with_fewer_rights_is_told_what_the_check_is_worth(plane):
    (warning,) = warnings("baseline", **login(plane, "user"))
    assert warning.startswith(NOT_CHECKED)
    assert 'User "user" cannot create' in warning
    plane.kubectl("create", "role", "pods", "-n", "baseline", "--verb=create", "--resource=pods")
    plane.kubectl("create", "rolebinding", "pods", "-n", "baseline", "--role=pods", "--user=user")
    wait_until(lambda: warnings("baseline", **login(plane, "user")) != [warning], "the right")
    caveat, rejection, _ = warnings("baseline", **login(plane, "user"))
    assert "violates PodSecurity" in rejection
    assert f"checked as you, because you may not impersonate {BINDER}" in caveat


def test_an_api_that_is_down_is_no_verdict():
    (warning,) = warnings("default", host=f"https://127.0.0.1:{free_port()}", api_key="any")
    assert warning.startswith(NOT_CHECKED)
    assert "no answer from the API server" in warning


@pytest.mark.parametrize(
    ("status", "message", "start"),
    [
        (400, 'admission webhook "policy" does not support dry run', NOT_CHECKED),
        (409, 'admission webhook "policy" denied the request: no', "Namespace default would reject"),
    ],
)
def test_a_webhook_that_says_no_is_told_from_one_that_cannot_say(proxy, status, message, start):
    proxy.before = lambda call: call.method == "POST" and Reply(status, status_object(status, "", message))
    assert warnings("default", host=proxy.url)[0].startswith(start)


def test_a_server_with_its_dry_run_turned_off_gets_no_pod(legacy_api_server):
    (warning,) = warnings("default", **login(legacy_api_server))
    assert warning.startswith(NOT_CHECKED)
    assert "recycler-for" not in legacy_api_server.kubectl("get", "pods", "-n", "default")


@pytest.mark.parametrize("openshift", [True, False])
def test_a_server_from_before_the_dry_run_is_sent_nothing(proxy, openshift):
    proxy.before = lambda call: call.path == "/version" and Reply(200, {"gitVersion": "v1.11.0+d4cacc0"})
    (warning,) = warnings("default", openshift, host=proxy.url)
    assert "has no dry run" in warning
    assert {call.method for call in proxy.calls} == {"GET"}


def test_openshift_is_asked_for_an_scc_and_never_for_a_pod(proxy):
    group, plural = "/apis/security.openshift.io/v1", "podsecuritypolicysubjectreviews"

    def openshift(call):
        if call.path == group:
            kinds = [{"kind": "PodSecurityPolicySubjectReview", "name": plural, "namespaced": True}]
            return Reply(200, {"resources": kinds})
        if call.method == "POST":
            spec = json.loads(call.body)["spec"]
            allowed = spec["user"] == BINDER and "nfs" in spec["template"]["spec"]["volumes"][0]
            return Reply(201, {"status": {"allowedBy": {"name": "nfs-only"}} if allowed else {}})
        return None

    proxy.before = openshift
    (warning,) = warnings("openshift-infra", openshift=True, host=proxy.url)
    assert "for hostPath volumes" in warning
    assert "no SCC that ServiceAccount pv-recycler-controller may use" in warning
    assert {call.path for call in proxy.writes} == {f"{group}/namespaces/openshift-infra/{plural}"}


def test_preflight_and_the_role_warn_before_they_write_also_in_check_mode(plane, tmp_path):
    cluster = SimulatedCluster(plane, tmp_path)
    cluster.build(workers=0)
    plane.kubectl("label", "namespace", "kube-system", f"{ENFORCE}=baseline")
    role = [{"hosts": "masters", "gather_facts": False, "roles": ["upkeep.cluster.recycler"]}]
    # A simulated host takes no file, so the role gets no further than its first write.
    for playbook in ("preflight", role):
        run = cluster.run(playbook, "--check", "--extra-vars=recycler_state=present")
        before_writing = " ".join(run.output.partition("Write the recycler's pod template")[0].split())
        assert "kube-system would reject the recycler pod for hostPath volumes" in before_writing, run.output
