"""A field that the manifest drops leaves the object, whichever tool made it. What others added stays."""

import pytest

from support.api_proxy import Reply, status_object
from support.rollout.case import assert_names
from support.rollout.direct import Direct
from support.rollout.fleet import FEW, few
from support.rollout.objects import V1, V2, agent, manifest, on, settings, token, with_metadata

PYTHON = "OpenAPI-Generator"  # kubernetes.core, without server-side apply
TOOLS = {
    "kubernetes.core": ("create", PYTHON),
    "kubernetes.core, server-side": ("apply", "ansible"),
    "Helm 3": ("create", "helm"),
    "Helm 4": ("apply", "helm"),
    "oc": ("create", "oc"),
    "Terraform": ("create", "HashiCorp"),
    "Terraform's manifest": ("apply", "Terraform"),
    "kubectl create": ("create", "kubectl-create"),
    "kubectl, server-side": ("apply", "kubectl"),
}
HELM_MARKS = {
    "labels": {"app.kubernetes.io/managed-by": "Helm"},
    "annotations": {"meta.helm.sh/release-name": "agent", "meta.helm.sh/release-namespace": "agents"},
}
KEEP, OLD = ({"name": name, "value": "1"} for name in ("KEEP", "OLD"))
EXTRAS = {"env": [OLD, KEEP], "livenessProbe": {"httpGet": {"port": 80}}}
RESTARTED = {"annotations": {"kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z"}}


@pytest.fixture
def direct(case):
    return Direct(case)


def idle(image=V1, pod=(), **container):
    """A DaemonSet with no pods to wait for. Its generation of templates tells whether they would restart."""
    return agent(image, container={"env": [KEEP], **container}, nodeSelector={"no": "node"}, **dict(pod))


def template(direct):
    return direct.case.spec()["template"]


def container(direct):
    return template(direct)["spec"]["containers"][0]


def templates_so_far(direct):
    return int(direct.get(idle())["metadata"]["annotations"]["deprecated.daemonset.template.generation"])


def make(direct, tool, *objects):
    verb, manager = TOOLS[tool]
    for body in objects:
        getattr(direct, verb)(manager, with_metadata(body, **HELM_MARKS) if manager == "helm" else body)


def test_switching_from_kubernetes_core_restarts_nothing_and_a_later_drop_goes(case, direct):
    old, new = (few(config=None, container={"env": env}) for env in ([OLD, KEEP], [KEEP]))
    direct.create(PYTHON, old)
    case.settle()
    pods = case.pods()
    case.roll(old)
    assert case.pods() == pods
    with case.history() as history:
        case.roll(new)
    assert (container(direct)["env"], history.new_pods) == ([KEEP], on(FEW, 1))


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("when", ["at first contact", "later"])
def test_what_a_deploy_tool_wrote_goes_and_hand_edits_stay(direct, tool, when):
    ports = [{"name": "web", "port": 80}, {"name": "old", "port": 81}]
    old = [settings(OLD="1"), manifest("v1", "Service", "web", spec={"ports": ports}), idle(**EXTRAS)]
    new = [settings(), manifest("v1", "Service", "web", spec={"ports": ports[:1]}), idle()]
    make(direct, tool, *old)
    direct.patch("kubectl-edit", settings(), data={"BY_HAND": "1"})
    direct.patch("kubectl-label", idle(), metadata={"labels": {"team": "a"}})
    direct.patch("kubectl-rollout", idle(), spec={"template": {"metadata": RESTARTED}})
    before, address = templates_so_far(direct), direct.get(old[1])["spec"]["clusterIP"]
    if when == "later":
        direct.roll(*old)
        assert templates_so_far(direct) == before

    assert direct.roll(*new, check_mode=True)["changed"]
    assert "field manager" not in direct.roll(*new)["warnings"]
    assert direct.get(settings())["data"] == {"MODE": "one", "BY_HAND": "1"}
    service = direct.get(new[1])["spec"]
    assert ([port["port"] for port in service["ports"]], service["clusterIP"]) == ([80], address)
    assert (container(direct)["env"], "livenessProbe" in container(direct)) == ([KEEP], False)
    assert templates_so_far(direct) == before + 1
    assert template(direct)["metadata"]["annotations"].items() >= RESTARTED["annotations"].items()
    assert direct.get(idle())["metadata"]["labels"]["team"] == "a"
    for body in new if tool.startswith("Helm") else ():
        metadata = direct.get(body)["metadata"]
        assert all(metadata[name].items() >= marks.items() for name, marks in HELM_MARKS.items())
    assert not direct.roll(*new)["changed"]


@pytest.mark.parametrize("tool", ["kubernetes.core", "Helm 3", "Helm 4"])
def test_an_unchanged_task_only_reads(case, direct, tool):
    deployment = {**idle(**EXTRAS), "kind": "Deployment"}
    deployment["spec"]["replicas"] = 0
    release = [
        settings(),
        token(),
        manifest("v1", "Service", "web", spec={"ports": [{"port": 80}]}),
        deployment,
        idle(pod={"serviceAccountName": "agent", "volumes": [{"name": "a", "hostPath": {"path": "/a"}}]}, **EXTRAS),
    ]
    make(direct, tool, *release)
    direct.roll(*release)
    proxy = case.proxy()
    assert not direct.roll(*release)["changed"]
    assert [call for call in proxy.calls if call.method != "GET"] == []


def test_a_user_need_not_be_allowed_to_write_an_unchanged_object(case, direct):
    make(direct, "Helm 3", settings(), idle())
    proxy, forbidden = case.proxy(), Reply(403, status_object(403, "Forbidden", "no"))
    proxy.before = lambda call: forbidden if call.method == "PATCH" and call.path.endswith("/settings") else None
    direct.roll(settings(), idle(V2))
    assert case.image() == V2
    assert [call for call in proxy.writes if call.path.endswith("/settings")]


def test_a_field_shared_with_an_unknown_maker_goes_when_it_is_dropped(direct):
    direct.create("someone", settings())
    direct.create("a-tool-of-our-own", idle(**EXTRAS))
    direct.roll(idle(**EXTRAS))
    assert templates_so_far(direct) == 1
    direct.roll(idle())
    assert (container(direct)["env"], "livenessProbe" in container(direct)) == ([KEEP], False)
    assert templates_so_far(direct) == 2


@pytest.mark.parametrize("tool", ["kubernetes.core", "Helm 3", "Helm 4"])
def test_a_drop_that_an_earlier_version_may_have_missed_waits_for_the_next_restart(direct, tool):
    """Version 0.1.0 shared the maker's fields, and wrote nothing when the manifest dropped one."""
    old = idle(pod={"serviceAccountName": "agent"}, **EXTRAS)
    make(direct, tool, settings(), old)
    direct.apply("upkeep.cluster", old)
    for _ in range(2):
        assert_names(direct.roll(idle())["warnings"], r"env\[name=OLD\]", TOOLS[tool][1])
        assert templates_so_far(direct) == 1
    direct.roll(idle(V2))
    assert (container(direct)["env"], "livenessProbe" in container(direct)) == ([KEEP], False)
    assert templates_so_far(direct) == 2


def test_a_field_left_by_an_earlier_version_waits_for_the_next_restart(direct):
    direct.create("someone", settings())
    direct.create(PYTHON, idle(**EXTRAS))
    untidy = {"resources": {"limits": {"cpu": "0.5"}}}
    direct.apply("upkeep.cluster", idle(**untidy))
    before = templates_so_far(direct)
    assert_names(direct.roll(idle(**untidy))["warnings"], r"env\[name=OLD\]", PYTHON)
    assert templates_so_far(direct) == before
    assert PYTHON not in direct.roll(idle(V2))["warnings"]
    assert (container(direct)["env"], templates_so_far(direct)) == ([KEEP], before + 1)


def test_an_object_that_an_earlier_version_found_settled_keeps_its_leftovers_until_it_changes(direct):
    def release(mode="one", image=V1, **container):
        deployment = {**idle(image, **container), "kind": "Deployment"}
        deployment["spec"]["replicas"] = 0
        return [settings(mode), deployment]

    def left():
        env = direct.get(release()[1])["spec"]["template"]["spec"]["containers"][0]["env"]
        return "OLD" in direct.get(settings())["data"], OLD in env

    make(direct, "kubernetes.core", settings(OLD="1"), release(**EXTRAS)[1])
    direct.apply("upkeep.cluster", idle())  # version 0.1.0 wrote only this
    direct.roll(idle())
    for check_mode in (True, False):
        result = direct.roll(*release(), idle(), check_mode=check_mode)
        assert_names(result["warnings"], "data.OLD", r"env\[name=OLD\]", PYTHON)
        assert (result["changed"], left()) == (False, (True, True))
    direct.roll(*release(), idle(V2))
    assert not direct.roll(*release(), idle(V2))["changed"]
    direct.roll(*release("two", V2), idle(V2))
    assert left() == (False, False)


def test_a_key_that_an_earlier_version_left_in_a_config_map_goes_with_its_next_change(direct):
    direct.create(PYTHON, settings(OLD="1"))
    direct.apply("upkeep.cluster", settings("two"))
    again = direct.roll(settings("two"))
    assert (again["changed"], "data.OLD" in again["warnings"]) == (False, True)
    direct.roll(settings("three"))
    assert direct.get(settings())["data"] == {"MODE": "three"}


def test_first_contact_keeps_defaults_that_the_server_would_not_give_again(direct):
    direct.create("someone", settings())
    sent_unasked = {"securityContext": {"privileged": False}, "ports": [{"containerPort": 80, "hostPort": 80}]}
    direct.create("HashiCorp", idle("upkeep.test/busybox:latest", {"shareProcessNamespace": False}, **sent_unasked))
    direct.patch("HashiCorp", idle(), spec={"template": {"spec": {"containers": [{"name": "main", "image": V1}]}}})
    before = template(direct)
    assert before["spec"]["containers"][0]["imagePullPolicy"] == "Always"
    direct.roll(idle(ports=[{"containerPort": 80}]))
    assert template(direct) == before


@pytest.mark.parametrize("maker", ["upkeep.cluster", "helm"])
def test_a_patch_by_kubernetes_core_stays(direct, maker):
    direct.apply(maker, settings())
    direct.apply(maker, idle())
    direct.patch(PYTHON, settings(), data={"PATCHED": "1"})
    direct.patch(PYTHON, idle(), spec={"template": {"spec": {"priorityClassName": "patched"}}})
    direct.roll(settings("two"), idle(V2))
    assert direct.get(settings())["data"] == {"MODE": "two", "PATCHED": "1"}
    assert template(direct)["spec"]["priorityClassName"] == "patched"


@pytest.mark.parametrize("first", ["theirs", "ours"])
def test_another_applier_that_claims_a_dropped_field_is_named(direct, first):
    direct.create("someone", settings())
    if first == "ours":
        direct.roll(idle(env=[OLD, KEEP]))
    direct.apply("argocd-controller", idle(env=[OLD, KEEP]))
    for _ in range(2):
        assert_names(direct.roll(idle(V2))["warnings"], r"env\[name=OLD\]", "argocd-controller")
    assert OLD in container(direct)["env"]


@pytest.mark.parametrize("tool", ["kubernetes.core", "Helm 4", "kubectl create"])
def test_a_field_gives_way_to_one_that_cannot_stand_beside_it(direct, tool):
    def release(probe, variable, port, volume):
        ports = [{"name": "web", "containerPort": port}]
        pod = {"volumes": [{"name": "a", **volume}]}
        return idle(pod=pod, livenessProbe=probe, env=[{"name": "A", **variable}], ports=ports)

    make(direct, tool, settings(), release({"httpGet": {"port": 80}}, {"value": "1"}, 80, {"hostPath": {"path": "/a"}}))
    variable = {"valueFrom": {"configMapKeyRef": {"name": "settings", "key": "MODE"}}}
    new = release({"exec": {"command": ["true"]}}, variable, 81, {"emptyDir": {}})
    direct.roll(new)
    assert ("httpGet" in container(direct)["livenessProbe"], len(container(direct)["ports"])) == (False, 1)
    assert container(direct)["env"] == [{"name": "A", **variable}]
    assert (template(direct)["spec"]["volumes"], templates_so_far(direct)) == ([{"name": "a", "emptyDir": {}}], 2)
    assert not direct.roll(new)["changed"]


def test_what_the_server_derived_from_a_field_goes_with_it(direct):
    def release(pod=(), **spec):
        body = {**idle(pod=pod), "kind": "Deployment"}
        body["spec"].update(replicas=0, **spec)
        return body

    direct.roll(release({"serviceAccountName": "powerful"}))
    direct.roll(release())
    assert "serviceAccountName" not in direct.get(release())["spec"]["template"]["spec"]
    direct.roll(release(strategy={"type": "Recreate"}))
    assert direct.get(release())["spec"]["strategy"] == {"type": "Recreate"}


def test_an_inherited_field_that_cannot_be_removed_stays_with_a_warning(direct):
    def claim(**spec):
        size = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
        return manifest("v1", "PersistentVolumeClaim", "data", spec={**size, **spec})

    direct.create("helm", claim(storageClassName="fast"))
    assert_names(direct.roll(with_metadata(claim(), labels={"a": "b"}))["warnings"], "storageClassName", "immutable")
    live = direct.get(claim())
    assert (live["spec"]["storageClassName"], live["metadata"]["labels"]) == ("fast", {"a": "b"})
