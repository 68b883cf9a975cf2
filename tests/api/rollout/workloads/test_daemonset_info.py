"""k8s_daemonset_info: which nodes run something stale or broken, and why."""

import pytest

from support.rollout.case import Case, assert_names
from support.rollout.fleet import FEW, failing_on, few
from support.rollout.objects import V2, on, settings, token, with_metadata

pytestmark = pytest.mark.main_path


def states(daemonset):
    return {row["node"]: row["state"] for row in daemonset["nodes"]}


def test_stale_by_template_then_by_config_and_it_only_reads(either_case):
    case = either_case
    case.roll([settings(), token(), few(strategy="OnDelete", secret="token")])
    case.roll(few(V2, strategy="OnDelete", secret="token"), nodes=FEW[:1])
    proxy = case.proxy()
    result = case.info()
    (daemonset,) = result["daemonsets"]
    assert (daemonset["name"], daemonset["namespace"], daemonset["strategy"]) == ("agent", case.namespace, "OnDelete")
    assert (daemonset["current"], states(daemonset), daemonset["drain_only"]) == (FEW[:1], on(FEW[1:], "stale"), False)
    assert [row["pod"] for row in daemonset["nodes"]] == [case.pods()[node].name for node in FEW[1:]]

    case.patch("Secret", "token", data=token("two")["data"])
    (daemonset,) = case.info()["daemonsets"]
    assert states(daemonset) == on(FEW, "stale")
    assert_names(daemonset["nodes"][0]["reason"], "Secret", "token")
    assert (result["changed"], {call.method for call in proxy.calls}) == (False, {"GET"})


def test_a_changed_trigger_makes_pods_stale(case):
    case.roll(
        [settings(), settings(name="other"), few()],
        triggers=[{"api_version": "v1", "kind": "ConfigMap", "name": "other"}],
    )
    case.patch("ConfigMap", "other", data={"MODE": "two"})
    assert states(case.info()["daemonsets"][0]) == on(FEW, "stale")


def test_unhealthy(case):
    case.create(settings(), failing_on(few(), FEW[1]))
    case.wait(lambda: sum("containerStatuses" in pod["status"] for pod in case.list("Pod")) == 3, "the pods to start")
    (daemonset,) = case.info()["daemonsets"]
    assert states(daemonset) == {FEW[1]: "unhealthy"}
    assert_names(daemonset["nodes"][0]["reason"], "ErrImageNeverPull|not on the node")


def test_missing_with_the_controllers_reason(case):
    case.patch("Namespace", case.namespace, metadata={"labels": {"pod-security.kubernetes.io/enforce": "baseline"}})
    case.create(settings(), few())
    case.wait(lambda: any(event["reason"] == "FailedCreate" for event in case.list("Event")), "the refusal")
    (daemonset,) = case.info()["daemonsets"]
    assert states(daemonset) == on(FEW, "missing")
    assert_names(daemonset["nodes"][0]["reason"], "PodSecurity")


def test_the_whole_cluster_a_name_or_labels(case):
    def found(**options):
        listed = {(entry["namespace"], entry["name"]) for entry in case.info(**options)["daemonsets"]}
        return {entry for entry in listed if entry[0] in (case.namespace, other.namespace)}

    other = case.enter_context(Case(case.api, case.player))
    case.install(settings(), few(), with_metadata(few(name="second"), labels={"tier": "log"}))
    other.install(settings(), few())
    first, second, elsewhere = (case.namespace, "agent"), (case.namespace, "second"), (other.namespace, "agent")
    assert found(namespace=None) == {first, second, elsewhere}
    assert found() == {first, second}
    assert found(name="agent") == {first}
    assert found(namespace=None, label_selectors=["tier=log"]) == {second}
    assert found(name="not-there") == set()
