"""`isolate_config`."""

import json

import pytest

from support.rollout.canaries import COPY, copied_modes, grant, modes, replace_pod
from support.rollout.direct import Direct
from support.rollout.fleet import FEW
from support.rollout.objects import DRAINED, V2, manifest, on, settings, token, with_metadata
from support.rollout.others import restart_container
from support.rollout.releases import daemonset, deployment, hook, job, pods_of, running, uids

CANARY = {"batches": [1, "100%"]}


def reading_every_way():
    sources = [{"configMap": {"name": "settings"}}, {"secret": {"name": "token"}}]
    volumes = [
        {"name": "plain", "configMap": {"name": "settings"}},
        {"name": "secret", "secret": {"secretName": "token"}},
        {"name": "both", "projected": {"sources": sources}},
    ]
    mounts = [{"name": "plain", "mountPath": "/mode", "subPath": "MODE"}, {"name": "both", "mountPath": "/both"}]
    variable = {"name": "ONE", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "MODE"}}}
    return daemonset(secret="token", volumes=volumes, container={"volumeMounts": mounts, "env": [variable]})


def keeping(revisions, workload):
    workload["spec"]["revisionHistoryLimit"] = revisions
    return workload


@pytest.mark.main_path
def test_pods_read_copies_and_the_originals_get_the_data_last(case, isolating):
    isolating.roll(settings(), token(), reading_every_way())
    proxy = case.proxy()

    result = isolating.roll(settings("two"), token("two"), reading_every_way(), diff=True, **CANARY)

    assert (modes(case), case.mode(), case.token()) == (on(FEW, "two"), "two", "two")
    assert '"settings"' not in json.dumps(case.spec()) and '"token"' not in json.dumps(case.spec())
    assert all(copy["immutable"] for kind in ("ConfigMap", "Secret") for copy in case.list(kind, COPY))
    paths = [call.path for call in proxy.writes]
    first_original = min(number for number, path in enumerate(paths) if path.endswith(("/settings", "/token")))
    assert not any("/pods/" in path for path in paths[first_original:])
    assert sorted(result["daemonsets"][0]["reasons"]) == [
        f"ConfigMap {case.namespace}/settings changed",
        f"Secret {case.namespace}/token changed",
    ]
    assert "-upkeep-" not in json.dumps(result["diff"]) and "MODE: two" in json.dumps(result["diff"])

    proxy.calls.clear()
    assert not isolating.roll(settings("two"), token("two"), reading_every_way())["changed"]
    assert {call.method for call in proxy.calls} == {"GET"}


def test_bad_config_reaches_one_node_and_old_pods_that_restart_stay(case, isolating):
    case.install(settings(), daemonset())
    before, proxy, meanwhile = case.pods(), case.proxy(), []

    def restart_an_old_pod(call):
        if call.method == "DELETE" and "/pods/" in call.path and not meanwhile:
            meanwhile.append(case.mode())
            restart_container(case, case.pods()[FEW[1]])

    proxy.after = restart_an_old_pod
    version = case.get("ConfigMap", "settings")["metadata"]["resourceVersion"]
    with case.history() as history:
        result = isolating.run(settings("crash"), daemonset(), max_pod_failures=1, **CANARY)

    assert (result["rolled_back"], meanwhile, history.touched) == (True, ["one"], FEW[:1])
    assert (modes(case), copied_modes(case)) == (on(FEW, "one"), [])
    assert case.pods()[FEW[1]].uid == before[FEW[1]].uid
    assert case.get("ConfigMap", "settings")["metadata"]["resourceVersion"] == version


def test_switching_it_on_or_off_restarts_nothing(case, task):
    task.roll(settings(), daemonset())
    with case.unchanged():
        task.roll(settings(), daemonset(), isolate_config=True)
    task.roll(settings(), daemonset(V2), isolate_config=True)
    assert copied_modes(case) == ["one"]
    with case.unchanged():
        task.roll(settings(), daemonset(V2))
    pods = uids(case, "agent")
    task.roll(settings(), daemonset(V2), release="suite")
    assert uids(case, "agent") == pods

    task.roll(settings("two"), daemonset(V2), release="suite", isolate_config=False)
    assert (modes(case), "-upkeep-" in json.dumps(case.spec())) == (on(FEW, "two"), False)


def test_copies_last_as_long_as_a_revision_names_them(case, isolating):
    for mode in ("one", "two", "three", "four", "five"):
        isolating.roll(settings(mode), keeping(1, daemonset()))
        case.wait(lambda: len(case.list("ControllerRevision")) <= 2, "the controller to drop old revisions")
    assert {"four", "five"} <= set(copied_modes(case)) <= {"three", "four", "five"}

    isolating.roll(settings("five"), daemonset(), state="rolled_back")
    assert (modes(case), case.mode()) == (on(FEW, "four"), "four")

    isolating.roll(settings(), daemonset(), state="absent")
    assert [name for name in case.names("ConfigMap") + case.names("Secret") if "upkeep" in name] == []


def test_the_way_back_keeps_its_copy_without_any_revision(case, task):
    for mode in ("one", "two", "three"):
        task.roll(settings(mode), keeping(0, daemonset()), isolate_config=True)
        case.wait(lambda: len(case.list("ControllerRevision")) == 1, "the controller to drop old revisions")
    task.roll(name="agent", state="rolled_back")
    assert (modes(case), case.mode()) == (on(FEW, "two"), "two")


def test_a_deleted_copy_is_made_again_with_no_restart(case, isolating):
    isolating.roll(settings(), token(), daemonset(secret="token"))
    pods = uids(case, "agent")
    for kind in ("ConfigMap", "Secret"):
        case.delete(kind, *case.names(kind, COPY))

    assert isolating.roll(settings(), token(), daemonset(secret="token"))["changed"]

    assert uids(case, "agent") == pods
    replace_pod(case, FEW[0])
    assert (modes(case), len(case.names("Secret", COPY))) == (on(FEW, "one"), 1)


def test_an_edit_of_the_original_is_put_right_or_rolled_out(case, task):
    task.roll(settings(), daemonset(), isolate_config=True)
    pods = uids(case, "agent")
    case.patch("ConfigMap", "settings", data={"MODE": "edited"})
    assert "read a copy of ConfigMap" in task.roll(name="agent")["warnings"]
    task.roll(settings(), daemonset(), isolate_config=True)
    assert (case.mode(), uids(case, "agent")) == ("one", pods)

    case.patch("ConfigMap", "settings", data={"ADDED": "by someone else"})
    task.roll(settings(), daemonset(), isolate_config=True)
    copy = case.get(
        "ConfigMap", pods_of(case, "agent")[0]["spec"]["containers"][0]["envFrom"][0]["configMapRef"]["name"]
    )
    assert copy["data"] == {"MODE": "one", "ADDED": "by someone else"}


def test_what_others_fill_or_pods_reload_is_not_copied(case, isolating):
    reloaded = with_metadata(settings(), annotations={"upkeep.cluster/reload": "in-place"})
    placeholder = manifest("v1", "Secret", "token", data={"TOKEN": ""})
    pulls = {"imagePullSecrets": [{"name": "login"}], "volumes": [{"name": "login", "secret": {"secretName": "login"}}]}
    isolating.roll(reloaded, placeholder, token(name="login"), daemonset(secret="token", **pulls))
    assert case.names("ConfigMap", COPY) + case.names("Secret", COPY) == []


def test_a_workload_that_is_not_waited_for_starts_with_the_new_data(case, task):
    task.roll(settings(), deployment(), daemonset(), isolate_config=True)
    task.roll(settings("two"), deployment(V2), daemonset(), isolate_config=True, soak=1)
    case.wait(lambda: running(case, "controller") == [V2, V2], "its new pods")
    assert set(modes(case, "controller").values()) == {"two"}


def test_a_staged_daemonsets_old_pods_keep_the_old_original_until_they_are_gone(case, isolating):
    agent = with_metadata(daemonset(), annotations=DRAINED)
    agent["spec"]["updateStrategy"] = {"type": "OnDelete"}
    case.install(settings(), agent)

    assert "keeps its old data" in isolating.roll(settings("two"), agent)["warnings"]
    with case.unchanged():
        assert not isolating.roll(settings("two"), agent)["changed"]
    isolating.roll(settings("two"), agent, nodes=FEW[:2])
    assert case.mode() == "one"
    isolating.roll(settings("two"), agent, nodes=FEW[2:])
    assert (modes(case), case.mode()) == (on(FEW, "two"), "two")

    if not case.defaults.get("release"):
        isolating.roll(name="agent", state="rolled_back")
        assert case.mode() == "one"


def test_a_releases_other_workloads_read_copies_and_its_last_hook_the_original(case, task):
    def objects(mode):
        return [settings(mode), deployment(), job(), hook(job(name="after"), "post-upgrade"), daemonset()]

    grant(case, "rollout", "release")
    task.roll(*objects("one"), release="suite")
    assert task.run(*objects("crash"), release="suite", max_pod_failures=1)["rolled_back"]
    assert (case.mode(), copied_modes(case)) == ("one", ["one", "one"])
    assert "-upkeep-" not in json.dumps(case.get("Job", "migrate")["spec"])

    task.roll(*objects("two"), release="suite")
    assert {mode for name in ("controller", "migrate", "after") for mode in modes(case, name).values()} == {"two"}
    assert case.info(release="suite")["drift"] == []

    task.roll(settings("two"), deployment(), release="suite")
    assert copied_modes(case) == ["one", "two"]


def test_on_a_server_without_immutable_config(legacy_case):
    task = Direct(legacy_case)
    for mode in ("one", "two"):
        task.roll(settings(mode), daemonset(), isolate_config=True)
    with legacy_case.unchanged():
        task.roll(settings("two"), daemonset(), isolate_config=True)
    assert (modes(legacy_case), legacy_case.mode()) == (on(FEW, "two"), "two")
