"""Applying and removing objects, with server-side apply and without it."""

import json

import pytest
import yaml

from support.api_proxy import Reply, status_object
from support.rollout.case import assert_names
from support.rollout.fleet import FEW, few
from support.rollout.objects import (
    MISSING_IMAGE,
    PLANTED,
    V1,
    V2,
    agent,
    manifest,
    on,
    settings,
    token,
    with_metadata,
    with_selector,
)

DNS = [{"name": "dns", "containerPort": 53, "protocol": "UDP"}, {"name": "dns-tcp", "containerPort": 53}]
RBAC = "rbac.authorization.k8s.io"


def container(case):
    return case.spec()["template"]["spec"]["containers"][0]


def protocols(ports):
    return [port["protocol"] for port in ports]


def test_port_53_keeps_both_protocols(either_case):
    case = either_case

    def release(image, target):
        ports = [{"name": name.lower(), "port": 53, "protocol": name, "targetPort": target} for name in ("UDP", "TCP")]
        return [
            settings(),
            few(image, container={"ports": DNS}),
            manifest("v1", "Service", "dns", spec={"ports": ports}),
        ]

    case.roll(release(V1, 53))
    address = case.get("Service", "dns")["spec"]["clusterIP"]
    case.roll(release(V2, 5353))
    service = case.get("Service", "dns")["spec"]
    assert protocols(container(case)["ports"]) == protocols(service["ports"]) == ["UDP", "TCP"]
    assert ([port["targetPort"] for port in service["ports"]], service["clusterIP"]) == ([5353, 5353], address)
    assert case.images() == on(FEW, V2)
    case.repeat(release(V2, 5353))

    case.fail([few(MISSING_IMAGE, container={"ports": DNS[:1]})])
    assert protocols(container(case)["ports"]) == ["UDP", "TCP"]
    case.roll([few(V2, container={"ports": DNS[1:]})])
    assert protocols(container(case)["ports"]) == ["TCP"]


def test_what_the_server_defaults_or_normalises_is_no_change(either_case):
    untidy = {
        "resources": {"requests": {"cpu": "0.5", "memory": "1.5Gi"}, "limits": {"cpu": 1.5}},
        "env": [{"name": "EMPTY", "value": ""}],
        "args": [],
        "stdin": False,
        "securityContext": {},
        "readinessProbe": {"httpGet": {"port": 80}, "initialDelaySeconds": 0},
    }
    volumes = [{"name": "scratch", "emptyDir": {"sizeLimit": "1024Mi"}}, {"name": "host", "hostPath": {"path": "/tmp"}}]
    release = [
        settings(),
        manifest("v1", "ConfigMap", "empty", data={}),
        manifest("v1", "Secret", "token", stringData={"TOKEN": f"{PLANTED}-one"}),
        manifest("v1", "ServiceAccount", "agent"),
        manifest("v1", "Service", "agent", spec={"ports": [{"port": 80}]}),
        manifest(
            f"{RBAC}/v1",
            "RoleBinding",
            "agent",
            subjects=[{"kind": "User", "name": "someone"}],
            roleRef={"kind": "ClusterRole", "name": "view"},
        ),
        few(container=untidy, volumes=volumes, tolerations=[], hostPID=False, serviceAccount="agent"),
    ]
    either_case.roll(release)
    either_case.repeat(release)
    assert not either_case.check(release)["changed"]


@pytest.mark.parametrize(
    ("server", "first_applied_by"),
    [
        ("", "module"),
        ("", "kubectl apply"),
        ("", "kubectl create"),
        ("legacy_", "module"),
        ("legacy_", "kubectl apply"),
    ],
)
@pytest.mark.main_path
def test_a_dropped_field_leaves_the_object(request, server, first_applied_by):
    case, (plane, _) = request.getfixturevalue(f"{server}case"), request.getfixturevalue(f"{server}fleet")
    old = [settings(OLD="1"), few(container={"env": [{"name": "OLD", "value": "1"}], "workingDir": "/old"})]
    if first_applied_by == "module":
        case.roll(old)
    else:
        arguments = (first_applied_by.split()[1], "--validate=false", f"--namespace={case.namespace}", "--filename=-")
        plane.kubectl(*arguments, stdin=yaml.safe_dump_all(old))
        case.settle()
    with case.history() as history:
        case.roll([settings(), few()])
    assert case.get("ConfigMap", "settings")["data"] == {"MODE": "one"}
    assert ([entry["name"] for entry in container(case)["env"]], container(case).get("workingDir")) == (["NODE"], None)
    assert history.new_pods == on(FEW, 1)
    case.repeat([settings(), few()])


def test_a_field_of_unknown_origin_stays_on_the_old_server(legacy_case):
    """There `kubectl create` leaves no record, so its fields cannot be told from those that a controller added."""
    legacy_case.create(settings(OLD="1"))
    legacy_case.roll(settings("two"))
    assert legacy_case.get("ConfigMap", "settings")["data"] == {"MODE": "two", "OLD": "1"}


def test_a_key_dropped_from_string_data_leaves_the_secret(either_case):
    either_case.roll(manifest("v1", "Secret", "token", stringData={"TOKEN": PLANTED, "OLD": PLANTED}))
    either_case.roll(manifest("v1", "Secret", "token", stringData={"TOKEN": PLANTED}))
    assert list(either_case.get("Secret", "token")["data"]) == ["TOKEN"]


def test_drift_is_put_right_and_what_others_added_stays(either_case):
    case = either_case
    case.roll([settings(), few()])
    case.patch("DaemonSet", "agent", metadata={"labels": {"added-by": "someone"}}, spec=few(V2)["spec"])
    assert case.roll([settings(), few()])["changed"]
    assert case.images() == on(FEW, V1)
    assert case.get("DaemonSet", "agent")["metadata"]["labels"] == {"added-by": "someone"}


def test_the_strategy_can_be_changed_both_ways(either_case):
    either_case.install(settings(), few())
    for image, strategy in ((V2, "OnDelete"), (V1, {"maxUnavailable": 2})):
        either_case.roll(few(image, strategy=strategy), batches=[1])
        assert either_case.images() == on(FEW, image)
        assert either_case.strategy() == ("OnDelete" if strategy == "OnDelete" else "RollingUpdate")
        either_case.repeat(few(image, strategy=strategy), batches=[1])


@pytest.mark.parametrize(
    ("version", "strategy"), [("extensions/v1beta1", "OnDelete"), ("apps/v1beta2", "RollingUpdate")]
)
def test_old_api_versions_roll(either_case, version, strategy):
    def release(image):
        daemonset = few(image) | {"apiVersion": version}
        if version.startswith("extensions"):
            del daemonset["spec"]["selector"]
        return [settings(), manifest(f"{RBAC}/v1beta1", "Role", "agent", rules=[]), daemonset]

    either_case.roll(release(V1))
    either_case.roll(release(V2))
    assert (either_case.images(), either_case.strategy()) == (on(FEW, V2), strategy)
    assert either_case.get("Role", "agent")
    either_case.repeat(release(V2))


def test_old_api_versions_warn_where_the_server_dropped_them(case):
    old = [manifest(f"{RBAC}/v1beta1", "Role", "agent", rules=[]), few(config=None) | {"apiVersion": "apps/v1beta2"}]
    assert_names(case.roll(old).warnings, "apps/v1beta2", f"{RBAC}/v1beta1")


def test_a_server_with_no_leases_bookmarks_or_gzip(legacy_case):
    """What 1.11 lacks and 1.17 cannot be told to drop is taken away by the proxy."""
    case = legacy_case

    def as_on_1_11(call):
        del call.headers["Accept-Encoding"]
        call.query.pop("allowWatchBookmarks", None)
        return Reply(404, status_object(404, "NotFound", "not found")) if "coordination" in call.path else None

    proxy = case.proxy()
    proxy.before = as_on_1_11
    bulk = {"TABLE": "x" * 200_000}  # a larger answer than the server sends unpacked if it may choose
    case.roll([settings(**bulk), few()])
    case.roll([settings("two", **bulk), few(V2)], batches=[1])
    assert case.fail([settings("three", **bulk), few(MISSING_IMAGE)])["rolled_back"]
    assert (case.images(), case.mode(), case.locks()) == (on(FEW, V2), "two", [])
    assert case.check([settings("three", **bulk), few()])["changed"]
    assert not [call for call in proxy.writes if "coordination" in call.path]


def test_a_large_config_map_changes_and_rolls_back(either_case):
    """Too large for a last-applied annotation."""
    case = either_case
    case.roll([settings(TABLE="1" * 900_000, OLD="1"), few()])
    case.roll([settings(TABLE="2" * 900_000), few()])
    assert case.fail([settings(TABLE="3" * 900_000), few(MISSING_IMAGE)])["rolled_back"]
    data = case.get("ConfigMap", "settings")["data"]
    assert (sorted(data), set(data["TABLE"])) == (["MODE", "TABLE"], {"2"})


def test_text_a_folder_and_a_template_are_read(case, tmp_path):
    (tmp_path / "1-agent.yaml").write_text(yaml.safe_dump(few()))
    (tmp_path / "2-settings.json").write_text(json.dumps(settings()))
    case.roll(src=tmp_path)
    assert case.images() == on(FEW, V1)
    case.repeat(yaml.safe_dump_all([few(), settings()]))

    parameters = [{"name": "IMAGE", "required": True}, {"name": "MODE", "value": "one"}]
    objects = [settings("${MODE}"), few("${IMAGE}")]
    template = manifest("template.openshift.io/v1", "Template", "agent", parameters=parameters, objects=objects)
    case.repeat(template, parameters={"IMAGE": V1})
    case.roll(template, parameters={"IMAGE": V2, "MODE": "two"})
    assert (case.images(), case.mode()) == (on(FEW, V2), "two")


def test_text_from_the_cluster_is_never_templated(case, tmp_path):
    text = "{{ 1 + 1 }} \N{SNOWMAN} ${HOME}\r\n"
    (tmp_path / "app.json").write_text(json.dumps(settings(text)))
    case.roll(src=tmp_path / "app.json")
    assert case.mode() == text


def test_a_daemonset_that_matches_no_node_succeeds_with_a_warning(either_case):
    result = either_case.roll([settings(), agent(nodeSelector={"no": "node"})], wait_timeout=3600)
    assert (result["changed"], result.outcomes()) == (True, {})
    assert_names(result.warnings, "agent", "no node")


def with_its_own_kind(case, kind):
    """A namespace, a CRD, an object of it, storage and an agent, in the worst order."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": "v1", "served": True, "storage": True, "schema": schema}
    spec = {
        "group": "upkeep.test",
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [version],
    }
    size = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
    case.namespace = case.defaults["namespace"] = f"{case.namespace}-new"
    return [
        few(),
        settings(),
        manifest("upkeep.test/v1", kind, "one", spec={"size": 1}),
        manifest("v1", "PersistentVolumeClaim", "data", spec={**size, "resources": {"requests": {"storage": "1Mi"}}}),
        manifest(
            "v1",
            "PersistentVolume",
            case.namespace,
            spec={**size, "capacity": {"storage": "1Mi"}, "hostPath": {"path": "/data"}},
        ),
        manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.upkeep.test", spec=spec),
        manifest("v1", "Namespace", case.namespace),
    ]


def holders_of_data(case, release):
    found = [case.get(body["kind"], body["metadata"]["name"]) for body in release[3:]]
    return [(body["metadata"]["uid"], body["metadata"].get("deletionTimestamp")) for body in found]


@pytest.mark.main_path
def test_any_kinds_go_in_dependency_order_and_data_outlives_recreate_and_absent(case):
    release = with_its_own_kind(case, "Widget")
    assert case.check(release)["changed"]
    assert case.get("Namespace", case.namespace) is None
    case.roll(release)
    assert (case.images(), case.get("Widget", "one")["spec"]) == (on(FEW, V1), {"size": 1})
    case.repeat(release)
    before = holders_of_data(case, release)

    case.roll([few(V2), *release[1:]], strategy="recreate")
    assert (case.images(), holders_of_data(case, release)) == (on(FEW, V2), before)

    assert case.check(release, state="absent")["changed"]
    removed = case.roll(release, state="absent")
    assert (case.list("DaemonSet"), case.list("Pod"), case.list("Secret"), case.list("Widget")) == ([], [], [], [])
    assert holders_of_data(case, release) == before
    assert_names(
        json.dumps(removed), "Namespace", "widgets.upkeep.test", "PersistentVolumeClaim", r"PersistentVolume\b"
    )
    case.repeat(release, state="absent")


def test_a_rollback_deletes_no_claim_but_takes_back_new_config(case):
    case.install(settings(), few())
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    result = case.fail(
        [manifest("v1", "PersistentVolumeClaim", "data", spec=spec), token(), few(MISSING_IMAGE, secret="token")]
    )
    assert result["rolled_back"]
    assert "deletionTimestamp" not in case.get("PersistentVolumeClaim", "data")["metadata"]
    assert case.get("Secret", "token") is None
    assert_names(json.dumps(result), "PersistentVolumeClaim")


def test_absent_by_name_removes_the_pods_and_the_journal_and_nothing_else(either_case):
    case = either_case
    case.roll([settings(), few(), few(name="second")])
    case.roll([settings(), few(V2), few(V2, name="second")])
    others = case.pods("second")
    case.roll(name="agent", state="absent")
    assert (case.names("DaemonSet"), case.all_pods(), case.pods("second"), case.mode()) == (
        ["second"],
        [],
        others,
        "one",
    )
    case.repeat(name="agent", state="absent")
    case.roll(name="second", state="absent")
    assert (case.list("Secret"), case.locks()) == ([], [])


def test_recreate_does_nothing_when_nothing_changed(case):
    case.roll([settings(), few()])
    case.repeat([settings(), few()], strategy="recreate")


def test_a_selector_that_shares_no_label_is_adopted(either_case):
    case = either_case
    case.install(settings(), few())
    with case.history() as history:
        case.roll(with_selector(few(V2), role="new"), on_selector_change="adopt")
    assert (case.images(), history.fewest_ready, history.most_on_a_node) == (on(FEW, V2), 2, 1)


@pytest.mark.parametrize("how", [{"on_selector_change": "adopt"}, {"strategy": "recreate"}], ids=["adopt", "recreate"])
def test_a_failed_replacement_of_the_object_is_rolled_back(case, how):
    case.install(settings(), few())
    assert case.fail([settings("two"), with_selector(few(MISSING_IMAGE), role="new")], **how)["rolled_back"]
    assert (case.spec()["selector"], case.strategy()) == ({"matchLabels": {"app": "agent"}}, "RollingUpdate")
    assert (case.images(), case.mode(), len(case.list("Pod"))) == (on(FEW, V1), "one", 3)


def test_an_image_that_an_openshift_trigger_manages_is_kept(either_case):
    case = either_case
    trigger = {
        "from": {"kind": "ImageStreamTag", "name": "agent:latest"},
        "fieldPath": 'spec.template.spec.containers[?(@.name=="main")].image',
    }
    annotations = {"image.openshift.io/triggers": json.dumps([trigger])}
    case.install(settings(), with_metadata(few(V2), annotations=annotations))
    case.roll([settings("two"), with_metadata(few(" "), annotations=annotations)])
    assert (case.images(), case.mode()) == (on(FEW, V2), "two")
    case.repeat([settings("two"), with_metadata(few(" "), annotations=annotations)])
