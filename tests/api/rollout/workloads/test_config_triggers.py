"""Pods roll when what they consume changes, and only then."""

import hashlib
import json

import pytest

from support.rollout.case import assert_names
from support.rollout.fleet import FEW, few
from support.rollout.objects import JOURNAL, PLANTED, V1, V2, encoded, manifest, on, settings, token, with_metadata


def env_from_key(field, name, key):
    return {"container": {"env": [{"name": "VALUE", "valueFrom": {field: {"name": name, "key": key}}}]}}


def volume(**source):
    return {"volumes": [{"name": "input", **source}]}


REFERENCES = {
    "ConfigMap volume": (settings, volume(configMap={"name": "settings"})),
    "Secret volume": (token, volume(secret={"secretName": "token"})),
    "projected ConfigMap": (settings, volume(projected={"sources": [{"configMap": {"name": "settings"}}]})),
    "projected Secret": (token, volume(projected={"sources": [{"secret": {"name": "token"}}]})),
    "ConfigMap key": (settings, env_from_key("configMapKeyRef", "settings", "MODE")),
    "Secret key": (token, env_from_key("secretKeyRef", "token", "TOKEN")),
    "Secret as environment": (token, {"secret": "token"}),
    "init container": (
        settings,
        {"initContainers": [{"name": "init", "image": V1, "envFrom": [{"configMapRef": {"name": "settings"}}]}]},
    ),
}
OTHER = {"api_version": "v1", "kind": "ConfigMap", "name": "other"}


def rolled(case, *definition, **options):
    """Run the task, and say whether it replaced every pod once or none at all."""
    with case.history() as history:
        case.roll(list(definition) or None, **options)
    assert history.new_pods in ({}, on(FEW, 1))
    assert set(case.images()) == set(FEW)
    return bool(history.new_pods)


@pytest.mark.parametrize("reference", REFERENCES)
@pytest.mark.main_path
def test_every_kind_of_reference_rolls(case, reference):
    source, fields = REFERENCES[reference]
    daemonset = few(config=None, **fields)
    case.roll([source("one"), daemonset])
    assert rolled(case, source("two"), daemonset)
    case.repeat([source("two"), daemonset])


@pytest.mark.parametrize("strategy", ["OnDelete", None], ids=["OnDelete", "RollingUpdate"])
def test_config_that_goes_back_and_forth_rolls_each_time(either_case, strategy):
    either_case.roll([settings(), few(strategy=strategy)])
    for mode in ("two", "one", "two"):
        assert rolled(either_case, settings(mode), few(strategy=strategy))


def test_what_the_pods_do_not_consume_restarts_nothing(case):
    daemonset = few(imagePullSecrets=[{"name": "token"}])
    case.roll([settings(A="1", B="2"), settings(name="other"), token(), daemonset])
    relabelled = with_metadata(settings(B="2", A="1"), labels={"team": "logging"})
    daemonset = with_metadata(daemonset, annotations={"note": "new"})
    daemonset["spec"]["revisionHistoryLimit"] = 3
    assert not rolled(case, relabelled, settings("two", name="other"), token("two"), daemonset)
    assert (case.token(), case.spec()["revisionHistoryLimit"]) == ("two", 3)


def test_an_outside_edit_rolls_and_is_named(either_case):
    case = either_case
    case.roll([settings(), token(), few(secret="token")])
    case.patch("Secret", "token", data=token("two")["data"])
    with case.history() as history:
        (reason,) = case.roll(name="agent")["daemonsets"][0]["reasons"]
    assert history.new_pods == on(FEW, 1)
    assert_names(reason, "Secret", "token")
    case.repeat(name="agent")


def test_config_applied_by_an_earlier_task_rolls_with_the_next(case):
    case.roll([settings(), few()])
    assert not rolled(case, settings("two"))
    assert rolled(case, few())


def test_an_optional_input_that_appears_empty_or_vanishes_rolls(case):
    daemonset = few(**volume(configMap={"name": "extra", "optional": True}))
    case.roll([settings(), daemonset])
    case.create(manifest("v1", "ConfigMap", "extra"))
    assert rolled(case, daemonset)
    case.delete("ConfigMap", "extra")
    assert rolled(case, daemonset)


def test_adding_or_omitting_a_trigger_restarts_nothing_but_its_change_does(case):
    case.roll([settings(), settings(name="other"), few()])
    assert not rolled(case, name="agent", triggers=[OTHER])
    case.patch("ConfigMap", "other", data={"MODE": "two"})
    assert rolled(case, name="agent", triggers=[OTHER])
    assert not rolled(case, name="agent")
    assert not rolled(case, name="agent", triggers=[OTHER])


def test_a_trigger_counts_by_its_spec_alone(case):
    trigger = {"api_version": "v1", "kind": "Service", "name": "backend", "namespace": case.namespace}
    case.create(manifest("v1", "Service", "backend", spec={"ports": [{"port": 80}]}))
    case.roll([settings(), few()], triggers=[trigger])
    case.patch("Service", "backend", metadata={"labels": {"team": "logging"}})
    case.patch("Service", "backend/status", status={"conditions": []})
    case.repeat(name="agent", triggers=[trigger])
    assert rolled(
        case,
        manifest("v1", "Service", "backend", spec={"selector": {"a": "b"}, "ports": [{"port": 80}]}),
        few(),
        triggers=[trigger],
    )


def test_a_secret_that_the_cluster_fills_in_causes_no_second_roll(case):
    def fill_in_once_the_daemonset_exists(call):
        if call.is_write and "/daemonsets" in call.path and not case.get("Secret", "token"):
            case.create(token())

    case.proxy().before = fill_in_once_the_daemonset_exists
    with case.history() as history:
        result = case.roll([settings(), few(secret="token")])
    assert_names(result.warnings, "token")
    assert history.new_pods == on(FEW, 1)
    case.repeat([settings(), few(secret="token")])


def test_a_reader_of_the_daemonset_cannot_test_guesses_at_a_secret(case):
    """The same Secret under another key leaves another mark, so the mark cannot be worked out without the key."""

    def marks():
        case.roll([token(), few(config=None, secret="token")])
        daemonset = case.get("DaemonSet", "agent")
        case.roll([token(), few(config=None, secret="token")], state="absent")
        return json.dumps([daemonset["metadata"].get("annotations"), daemonset["spec"]["template"]["metadata"]])

    first, second = marks(), marks()
    assert first != second
    for guess in (f"{PLANTED}-one", encoded(f"{PLANTED}-one")):
        assert guess not in first
        assert hashlib.sha256(guess.encode()).hexdigest()[:12] not in first


def test_a_lost_key_takes_a_new_baseline_and_restarts_nothing(case):
    release = [settings(), token(), few(secret="token")]
    case.roll(release)
    ours = set(case.names("Secret")) - {"token"}
    assert ours >= set(case.names("Secret", JOURNAL)) != set()
    for name in ours:
        case.delete("Secret", name)
    assert not rolled(case, *release)
    case.patch("Secret", "token", data=token("two")["data"])
    assert rolled(case, name="agent")


@pytest.mark.main_path
def test_first_contact_restarts_no_current_pod_and_warns(either_case):
    case = either_case
    case.install(settings(), few())
    before = case.pods()
    assert case.info()["daemonsets"][0]["config_verified"] is False
    assert_names(case.roll([settings(), few()]).warnings, "verif")
    assert case.pods() == before
    case.repeat([settings(), few()])
    case.patch("ConfigMap", "settings", data={"MODE": "two"})
    assert rolled(case, name="agent")


def test_first_contact_rolls_what_it_changes(either_case):
    either_case.install(settings(), few())
    assert rolled(either_case, settings("two"), few())


def test_first_contact_rolls_only_pods_of_an_old_revision(either_case):
    case = either_case
    case.install(settings(), few(strategy="OnDelete"))
    case.patch("DaemonSet", "agent", spec=few(V2, strategy="OnDelete")["spec"])
    case.wait(lambda: len(case.list("ControllerRevision")) == 2, "the new revision")
    case.delete("Pod", case.pods()[FEW[0]].name)
    case.wait(lambda: case.images().get(FEW[0]) == V2, "one current pod")
    with case.history() as history:
        result = case.roll(name="agent")
    assert (sorted(history.touched), case.images(), result["changed"]) == (FEW[1:], on(FEW, V2), True)


def test_adopted_pods_that_the_controller_takes_for_current_are_replaced(case):
    """After an orphaning delete the template generation starts at 1 again, which the old pods carry too.

    The 1.17 controller replaces such pods by itself.
    """
    case.install(settings(), few())
    case.delete("DaemonSet", "agent", propagationPolicy="Orphan")
    case.wait(lambda: not case.get("DaemonSet", "agent"), "the DaemonSet to go")
    case.install(few(V2))
    assert case.images() == on(FEW, V1)
    assert case.get("DaemonSet", "agent")["status"]["updatedNumberScheduled"] == len(FEW)
    assert {row["state"] for row in case.info()["daemonsets"][0]["nodes"]} == {"stale"}
    assert rolled(case, settings(), few(V2))
    assert case.images() == on(FEW, V2)


@pytest.mark.parametrize("strategy", ["OnDelete", None], ids=["OnDelete", "RollingUpdate"])
def test_restarted_rolls_each_time_and_the_next_run_does_not(either_case, strategy):
    either_case.roll([settings(), few(strategy=strategy)])
    assert rolled(either_case, name="agent", state="restarted")
    assert rolled(either_case, label_selectors=["!absent"], state="restarted")
    either_case.repeat([settings(), few(strategy=strategy)])


def test_a_restart_by_kubectl_is_not_undone(either_case):
    case = either_case
    case.roll([settings(), few()])
    before = {pod.uid for pod in case.all_pods()}
    stamp = {"kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z"}
    case.patch("DaemonSet", "agent", spec={"template": {"metadata": {"annotations": stamp}}})
    case.wait(lambda: sum(pod.ready and pod.uid not in before for pod in case.all_pods()) == len(FEW), "the restart")
    assert not rolled(case, settings(), few())


def test_two_daemonsets_that_share_config_each_roll_with_their_own_task(case):
    case.roll([settings(), few(), few(name="second")])
    untouched = case.pods("second")
    assert rolled(case, settings("two"), few())
    assert case.pods("second") == untouched
    case.roll(name="second")
    assert not set(case.pods("second").values()) & set(untouched.values())


def test_an_edit_in_the_middle_of_a_rollout_is_not_taken_for_rolled(case):
    """The first pod started before the edit, so this run or the next must replace it again."""
    case.roll([settings(), few()])
    case.start(few(V2), batches=[1], soak=2)
    case.wait(lambda: V2 in case.images().values(), "the first batch")
    early = set(case.pods().values())
    case.patch("ConfigMap", "settings", data={"MODE": "edited"})
    case.finish(failed=None)
    case.roll(few(V2))
    assert (case.images(), case.mode(), early & set(case.pods().values())) == (on(FEW, V2), "edited", set())
