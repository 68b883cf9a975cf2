"""Pruning, revisions, ownership and drift."""

import base64
import gzip
import json
import random

import pytest

from support.rollout.case import assert_names
from support.rollout.objects import PLANTED, V1, V2, encoded, manifest, settings, token, with_metadata
from support.rollout.releases import (
    RELEASE,
    daemonset,
    deployment,
    hook,
    job,
    outcomes,
    replaced,
    role,
    running,
    service,
    statefulset,
    suite,
)

CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def short(names):
    return sorted(name.split()[0] + " " + name.rpartition("/")[2] for name in names)


def test_what_is_dropped_is_pruned_as_check_mode_foretold(case, release):
    release.roll(*suite(), token())
    case.create(service(name="theirs"))
    with case.unchanged():
        foretold = release.roll(deployment(config=None), check_mode=True, diff=True)
    result = release.roll(deployment(config=None))
    gone = ["ConfigMap settings", "DaemonSet agent", "Job migrate", "Role reader", "Secret token", "Service api"]
    assert short(result["pruned"]) == short(foretold["pruned"]) == [*gone, "StatefulSet store"]
    assert short(each["before_header"] for each in foretold["diff"] if each.get("after") == "") == short(
        result["pruned"]
    )
    assert case.names("Service") == ["theirs"]
    assert {pod["metadata"]["labels"]["app"] for pod in case.list("Pod")} == {"controller"}


def test_what_pruning_spares(case, release):
    claims = {"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": CLAIM}], "replicas": 0}
    spared = [
        manifest("v1", "PersistentVolumeClaim", "data", spec=CLAIM),
        with_metadata(service(name="kept"), annotations={"helm.sh/resource-policy": "keep"}),
        service(name="moved"),
        service(name="remade"),
        settings(name="named"),
        statefulset(config=None, spec=claims | {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}}),
    ]
    release.roll(role(), *spared)
    case.patch("Service", "moved", metadata={"annotations": {RELEASE: f"{case.namespace}/other"}})
    case.delete("Service", "remade")
    case.create(service(name="remade"), deployment(config="named", spec={"replicas": 0}))
    result = release.roll(role())
    assert (result["pruned"], len(result["kept"])) == ([], len(spared))
    assert all("deletionTimestamp" not in release.get(each)["metadata"] for each in spared)
    assert not release.roll(role())["changed"]
    case.delete("Deployment", "controller")
    assert short(release.roll(role())["pruned"]) == ["ConfigMap named"]


def test_an_object_that_changes_its_api_version_is_not_pruned(case, release):
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "none"}, "maxReplicas": 2}
    release.roll(manifest("autoscaling/v1", "HorizontalPodAutoscaler", "hpa", spec=spec))
    assert release.roll(manifest("autoscaling/v2", "HorizontalPodAutoscaler", "hpa", spec=spec))["pruned"] == []
    assert case.names("HorizontalPodAutoscaler") == ["hpa"]


def test_a_release_of_nothing_prunes_nothing(case, release):
    release.roll(service())
    for objects in ([hook(job(config=None), "pre-upgrade")], [manifest("v1", "Namespace", case.namespace)]):
        assert_names(release.refuse(*objects), "would hold no objects", "state: absent")
    assert_names(case.refuse("# nothing"), "holds no objects")


def test_an_object_of_another_release_is_refused_until_it_is_moved(case, release):
    release.roll(service(), role())
    with case.unchanged():
        message = release.refuse(settings(), service(), release="other")
        assert release.refuse(service(), release="other", state="absent")
    assert_names(message, f"Service .*/api belongs to Release {case.namespace}/suite")
    case.patch("Service", "api", metadata={"annotations": {RELEASE: f"{case.namespace}/other"}})
    release.roll(service(), release="other")
    assert release.roll(role())["pruned"] == []
    assert case.names("Service") == ["api"]


def test_the_last_ten_revisions_can_be_returned_to(case, release):
    for number in range(1, 13):
        assert release.roll(settings(str(number)), service(name=f"only-{number}"))["revision"] == number
    assert len(case.names("Secret")) == 11
    assert_names(release.refuse(state="rolled_back", revision=2), "no revision 2", "3, 4, 5, 6, 7, 8, 9, 10, 11, 12")
    with case.unchanged():
        assert release.roll(state="rolled_back", revision=3, check_mode=True)["changed"]
    result = release.roll(state="rolled_back", revision=3)
    assert (result["rolled_back"], result["revision"], case.mode(), case.names("Service")) == (
        True,
        13,
        "3",
        ["only-3"],
    )
    for options in ({}, {"revision": 13}):
        assert not release.roll(state="rolled_back", **options)["changed"]
    history = case.info(release="suite")["history"]
    assert [(each["revision"], each["returned_to"]) for each in history[-2:]] == [(12, None), (13, 3)]


def test_a_rollback_restores_every_workload_and_leaves_what_others_changed(case, release):
    release.roll(*suite())
    release.roll(*replaced(suite(V2, "two"), role("list")))
    case.patch("Role", "reader", rules=role("watch")["rules"])
    with case.unchanged():
        assert_names(release.refuse(state="rolled_back"), r"Role .*/reader differs in rules\[0\].verbs")
    case.patch("Role", "reader", rules=role("list")["rules"])
    case.patch("Service", "api", spec={"selector": {"app": "theirs"}})
    result = release.roll(state="rolled_back")
    assert set(outcomes(result).values()) == {"restored"}
    assert {image for name in outcomes(result) for image in running(case, name)} == {V1}
    assert case.get("Service", "api")["spec"]["selector"] == {"app": "theirs"}
    assert_names(result["warnings"], "Service .*/api differs in spec.selector.app")


def test_info_tells_what_has_drifted_and_a_run_repairs_it(case, release):
    objects, case.defaults["isolate_config"] = [*suite(), token()], False  # so that its pods read what is edited
    release.roll(*objects)
    info = case.info(release="suite")
    assert ({each["state"] for each in info["workloads"]}, info["drift"], len(info["daemonsets"])) == (
        {"current"},
        [],
        1,
    )
    case.patch("ConfigMap", "settings", data={"MODE": "theirs"})
    case.patch("Secret", "token", data={"TOKEN": encoded(f"{PLANTED}-theirs")})
    case.delete("StatefulSet", "store")
    case.patch("Deployment", "controller", spec={"replicas": 1})
    info = case.info(release="suite")
    states = {each["name"]: each["state"] for each in info["workloads"]}
    assert (states["store"], states["controller"], states["agent"]) == ("missing", "stale", "stale")
    assert short(each["object"] for each in info["drift"]) == [
        "ConfigMap settings",
        "Secret token",
        "StatefulSet store",
    ]
    assert release.roll(*objects)["revision"] == 1
    assert case.info(release="suite")["drift"] == []
    assert_names(case.info(release="typo", failed=True)["msg"], "no Release .*/typo")


def test_removal_by_name_leaves_nothing_but_data(case, release):
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=CLAIM)
    release.roll(*replaced(suite(), daemonset(secret="token"), deployment(secret="token")), token(), claim)
    release.fail(*suite(), token(), deployment(name="added", mode="crash"), rollback=False)
    assert short(release.roll(state="absent")["kept"]) == ["PersistentVolumeClaim data"]
    left = {kind: case.names(kind) for kind in ("Pod", "Deployment", "Secret", "ConfigMap", "Service", "Role")}
    assert {kind: names for kind, names in left.items() if set(names) - {"kube-root-ca.crt"}} == {}
    assert not release.roll(state="absent")["changed"]


def test_a_large_release_is_stored_whole_and_only_in_secrets(case, release):
    noise = random.Random(1)
    large = [settings(name=f"dashboard-{n}", JSON=noise.randbytes(200_000).hex()) for n in range(10)]
    release.roll(token(), *large)
    release.roll(token("two"))
    assert len(release.roll(state="rolled_back")["pruned"]) == 0
    assert case.token() == "one"
    assert all(case.get("ConfigMap", each["metadata"]["name"])["data"] == each["data"] for each in large)
    assert encoded(PLANTED)[:16] not in json.dumps(case.list("ConfigMap"))


def test_the_stored_format(case, release):
    """As docs/formats.md gives it."""
    release.roll(token(), deployment(config=None))
    secret = case.get("Secret", "upkeep-release-history-suite")
    head = json.loads(base64.b64decode(secret["data"]["head"]))
    (revision,) = head.pop("revisions")
    assert (head, sorted(revision)) == (
        {"version": 1, "dropped": [], "jobs": {}},
        ["number", "parts", "returned_to", "time"],
    )
    part = case.get("Secret", f"upkeep-release-history-suite{revision['parts'][0]}")
    objects = json.loads(gzip.decompress(base64.b64decode(part["data"]["objects"])))
    assert objects[0] == {"manifest": with_metadata(token(), namespace=case.namespace), "accepted": {}}


@pytest.mark.parametrize(("head", "message"), [('{"version": 2}', "Upgrade the collection"), ("{", "is damaged")])
def test_a_history_that_cannot_be_read_stops_the_run(case, release, head, message):
    release.roll(service())
    case.patch("Secret", "upkeep-release-history-suite", data={"head": encoded(head)})
    assert_names(release.refuse(role()), message)
