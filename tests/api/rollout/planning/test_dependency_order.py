"""What the server cannot judge before another object of the task is written, it judges afterwards."""

import pytest

from support.rollout.case import assert_names, kubeconfig_for
from support.rollout.direct import Direct
from support.rollout.fleet import FEW, few
from support.rollout.objects import V1, V2, manifest, on, settings, with_metadata

RBAC = "rbac.authorization.k8s.io/v1"
TEXT = {"type": "string"}


@pytest.fixture
def direct(case):
    return Direct(case)


def knobs(case, fields, spec, versions=("v1",)):
    group = f"{case.namespace}.upkeep.test"
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}}
    served = [{"name": name, "served": True, "storage": name == "v1", "schema": schema} for name in versions]
    crd = {"group": group, "scope": "Namespaced", "names": {"kind": "Knob", "plural": "knobs"}, "versions": served}
    return [
        manifest(f"{group}/{versions[-1]}", "Knob", "one", spec=spec),
        manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"knobs.{group}", spec=crd),
    ]


def pod(**spec):
    container = {"name": "a", "image": V1, **spec.pop("container", {})}
    return manifest("v1", "Pod", "one", spec={"containers": [container], "nodeSelector": {"no": "node"}, **spec})


def assert_judged_later(direct, dependency, *objects):
    """The first object needs another."""
    before = direct.get(objects[0])
    checked = direct.roll(*objects, check_mode=True)
    assert checked["changed"]
    assert_names(checked["warnings"], "could not judge", objects[0]["kind"], dependency)
    assert (direct.get(objects[0]) or {}).get("spec") == (before or {}).get("spec")
    assert "could not judge" not in direct.roll(*objects)["warnings"]
    assert direct.get(objects[0])
    assert not direct.roll(*objects)["changed"]


def test_a_crd_gains_a_field_a_value_and_a_version(either_case):
    case, direct = either_case, Direct(either_case)
    red, any_colour = {"colour": {**TEXT, "enum": ["red"]}}, {"colour": {**TEXT, "enum": ["red", "blue"]}}
    case.roll(knobs(case, red, {"colour": "red"}))
    for release in (
        knobs(case, {**red, "size": {"type": "integer"}}, {"colour": "red", "size": 2}),
        knobs(case, any_colour, {"colour": "blue"}),
        knobs(case, any_colour, {"colour": "red"}, ("v1", "v2")),
    ):
        assert_judged_later(direct, "CustomResourceDefinition", *release)
        assert direct.get(release[0])["spec"] == release[0]["spec"]


def test_an_object_that_its_new_crd_refuses_too_fails_with_the_cause(direct, monkeypatch):
    monkeypatch.setattr("ansible_collections.upkeep.cluster.plugins.module_utils._kube.apply._CATCH_UP_SECONDS", 1)
    assert_names(direct.fail(*knobs(direct.case, {"a": {**TEXT, "enum": ["x"]}}, {"a": "y"})), "Knob", r"spec\.a")


def test_a_priority_class_comes_with_its_pod(direct):
    name = direct.case.namespace
    priority = manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=5)
    assert_names(direct.refuse(settings(), pod(priorityClassName="misspelt"), priority), "misspelt")
    assert_judged_later(direct, "PriorityClass", pod(priorityClassName=name), priority)


def test_a_quota_is_raised(direct):
    def quota(services):
        return manifest("v1", "ResourceQuota", "few", spec={"hard": {"services": services}})

    first, second = (manifest("v1", "Service", name, spec={"ports": [{"port": 80}]}) for name in ("a", "b"))
    direct.roll(first, quota("1"))
    assert_names(direct.refuse(second, settings(), quota("1")), "exceeded quota")
    assert_judged_later(direct, "ResourceQuota", second, quota("2"))


def test_a_node_port_moves_to_another_service(direct):
    def service(name, **port):
        return manifest("v1", "Service", name, spec={"type": "NodePort", "ports": [{"port": 80, **port}]})

    direct.roll(service("a", nodePort=30001))
    assert_names(direct.refuse(service("b", nodePort=30001)), "already allocated")
    direct.roll(service("a", nodePort=30002), service("b", nodePort=30001))
    assert direct.get(service("b"))["spec"]["ports"][0]["nodePort"] == 30001


def test_a_limit_range_is_widened(direct):
    def limits(cpu):
        return manifest("v1", "LimitRange", "small", spec={"limits": [{"type": "Container", "max": {"cpu": cpu}}]})

    direct.roll(limits("1"))
    assert_judged_later(direct, "LimitRange", pod(container={"resources": {"limits": {"cpu": "2"}}}), limits("2"))


def test_pod_security_is_relaxed(direct):
    def namespace(level):
        labels = {"pod-security.kubernetes.io/enforce": level}
        return with_metadata(manifest("v1", "Namespace", direct.case.namespace), labels=labels)

    direct.roll(namespace("baseline"))
    assert_judged_later(direct, "Namespace", pod(hostNetwork=True), namespace("privileged"))


def test_a_storage_class_comes_to_allow_expansion(direct):
    case = direct.case

    def release(size, expands):
        room = {"accessModes": ["ReadWriteOnce"], "storageClassName": case.namespace}
        volume = {**room, "capacity": {"storage": "1Mi"}, "hostPath": {"path": "/data"}}
        storage = {"provisioner": "upkeep.test/none", "allowVolumeExpansion": expands}
        return [
            manifest("v1", "PersistentVolumeClaim", "a", spec={**room, "resources": {"requests": {"storage": size}}}),
            manifest("storage.k8s.io/v1", "StorageClass", case.namespace, **storage),
            manifest("v1", "PersistentVolume", case.namespace, spec=volume),
        ]

    direct.roll(*reversed(release("1Mi", False)))
    case.wait(lambda: case.get("PersistentVolumeClaim", "a")["status"]["phase"] == "Bound", "the claim")
    assert_judged_later(direct, "StorageClass", *release("2Mi", True))


def test_a_binding_comes_with_its_role_for_a_user_who_is_no_admin(direct, plane):
    def role(name, *rules):
        rules = [{"apiGroups": ["*"], "resources": kinds, "verbs": verbs} for kinds, verbs in rules]
        return manifest(RBAC, "Role", name, rules=rules)

    def binding(name, user):
        target = {"apiGroup": RBAC.split("/")[0], "kind": "Role", "name": name}
        return manifest(RBAC, "RoleBinding", name, roleRef=target, subjects=[{"kind": "User", "name": user}])

    direct.roll(role("own", (["roles", "rolebindings"], ["get", "create", "patch"])), binding("own", "user"))
    trust = {"certificate-authority": str(plane.ca_cert)}
    direct.case.defaults["kubeconfig"] = kubeconfig_for(plane.url, trust, token=plane.tokens["user"])
    assert_names(direct.refuse(role("reader", (["roles"], ["get"])), binding("misspelt", "other")), "its Role misspelt")
    assert_judged_later(direct, r"Role \S+/reader", binding("reader", "other"), role("reader", (["roles"], ["get"])))


def test_a_daemonset_needs_a_label_on_its_namespace(direct):
    case, version = direct.case, "admissionregistration.k8s.io/v1"
    name = case.namespace
    direct.roll(few(config=None, container={"workingDir": "/old"}))
    rules = [{"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["daemonsets"]}]
    unlabelled = [{"key": "agents", "operator": "DoesNotExist"}]
    here = {"matchLabels": {"kubernetes.io/metadata.name": name}, "matchExpressions": unlabelled}
    policy = {
        "matchConstraints": {"resourceRules": rules, "namespaceSelector": here},
        "validations": [{"expression": "false"}],
    }
    binding = {"policyName": name, "validationActions": ["Deny"]}
    direct.create("someone", manifest(version, "ValidatingAdmissionPolicy", name, spec=policy))
    direct.create("someone", manifest(version, "ValidatingAdmissionPolicyBinding", name, spec=binding))
    case.wait(lambda: "msg" in direct.run(few(V2, config=None), check_mode=True), "the policy")

    namespace = with_metadata(manifest("v1", "Namespace", name), labels={"agents": "allowed"})
    assert_judged_later(direct, "Namespace", few(V2, config=None), namespace)
    assert case.images() == on(FEW, V2)
    assert "workingDir" not in case.spec()["template"]["spec"]["containers"][0]
