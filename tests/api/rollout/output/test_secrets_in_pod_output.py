"""A pod says its Secret in its status, its probe and its log. `Case` searches all that -vvv prints for the value."""

import base64
import json
from urllib.parse import quote

import pytest

from support.api_proxy import Reply, status_object
from support.playbook import run_playbook
from support.rollout.case import assert_names
from support.rollout.fleet import FEW, few
from support.rollout.objects import PLANTED, V1, V2, encoded, manifest, on, settings, token, with_metadata

ONE, TWO = (f'{name} <"&> {PLANTED}' for name in ("one", "two"))
OWN_WORDS = "cannot log in"
DIFF = {"diff": True}


def words(version):
    """As a JSON logger, a URL and a Basic header write the value."""
    value = f"{PLANTED}-{version}"
    logged = json.dumps({"token": value}).replace("<", "\\u003c")
    return f"{OWN_WORDS}: {logged} ?t={quote(value)} Basic {base64.b64encode(f'u:{value}'.encode()).decode()}"


def agent(image=V1, secret="token"):
    return few(image, secret=secret, strategy="OnDelete")


def set_status(case, pod, **container):
    ready = {"type": "Ready", "status": "False"}
    state = {"name": "main", "image": V1, "imageID": "", "ready": False, "restartCount": 0, **container}
    case.patch("Pod", f"{pod.name}/status", status={"conditions": [ready], "containerStatuses": [state]})


def crash(case, pod, version):
    ended = {"terminated": {"exitCode": 1, "reason": "Error", "message": words(version)}}
    set_status(case, pod, restartCount=3, state={"waiting": {"reason": "CrashLoopBackOff"}}, lastState=ended)


def fail_probe(case, pod, version):
    subject = {"kind": "Pod", "name": pod.name, "namespace": case.namespace, "uid": pod.uid}
    message = f"Readiness probe failed: {words(version)}"
    case.create(
        manifest("v1", "Event", pod.name, involvedObject=subject, type="Warning", reason="Unhealthy", message=message)
    )
    set_status(case, pod, state={"running": {}})


def fail_hook(case, pod, version):
    set_status(case, pod, state={"waiting": {"reason": "PostStartHookError", "message": words(version)}})


def serve(case, log="", forbidden=None):
    """Simulated kubelets keep no logs."""

    def answer(call):
        if call.path.endswith(f"/secrets/{forbidden}"):
            return Reply(403, status_object(403, "Forbidden", "no"))
        return Reply(200, log) if call.path.endswith("/log") else None

    case.proxy().before = answer


def fail_canary(case, definition, version, trouble=crash, **options):
    old = case.pods()[FEW[0]].name
    case.start(definition, batches=[1], soak=60, keywords=DIFF, **options)
    case.wait(lambda: (pod := case.pods().get(FEW[0])) and pod.name != old and pod.ready, "the canary")
    trouble(case, case.pods()[FEW[0]], version)
    return case.finish(failed=True)


def reasons(case):
    result = case.info()
    assert encoded(f"u:{PLANTED}")[4:16] not in result.output
    return [row["reason"] for row in result["daemonsets"][0]["nodes"] if row["state"] == "unhealthy"]


def break_each_pod(case, version):
    for node, trouble in zip(FEW, (crash, fail_probe, fail_hook), strict=True):
        trouble(case, case.pods()[node], version)


def assert_struck(*texts):
    assert texts
    for text in texts:
        assert f'{OWN_WORDS}: {{"token": "********"}} ?t=******** Basic ********' in text


def assert_withheld(texts, why):
    assert len(texts) == len(FEW)
    for text, cause in zip(texts, ("exit 1", "Readiness probe failed", "PostStartHookError"), strict=True):
        assert OWN_WORDS not in text
        assert_names(text, cause, "withheld", f"Secret \\S+/token {why}")


@pytest.mark.parametrize("rollback", [True, False])
@pytest.mark.main_path
def test_a_failed_rollout_quotes_the_pod_without_the_value(case, rollback):
    case.roll([settings(), token(ONE), agent()])
    serve(case, log=f"{words(ONE)}\n{words(TWO)}\n")
    result = fail_canary(case, [token(TWO), agent(V2)], TWO, rollback=rollback)
    row = result.rows()[FEW[0]]
    assert_struck(result["msg"], row["reason"], *row["log"].splitlines())
    assert result["rolled_back"] == rollback
    if not rollback:
        assert_struck(*reasons(case))
        case.check([token(TWO), agent(V2)])
        case.roll(name="agent", state="rolled_back", keywords=DIFF)
    assert (case.images(), case.token()) == (on(FEW, V1), ONE)


@pytest.mark.parametrize("trouble", [crash, fail_probe, fail_hook])
def test_a_rollout_that_may_not_read_the_secret_quotes_neither_status_nor_log(case, trouble):
    case.install(settings(), token(ONE), agent())
    serve(case, log=words(ONE), forbidden="token")
    result = fail_canary(case, agent(V2), ONE, trouble, rollback=False)
    assert OWN_WORDS not in result.output
    assert_names(result["msg"], "withheld", r"Secret \S+/token may not be read")
    assert OWN_WORDS not in case.check(agent(V2)).output


def test_a_secret_that_is_edited_during_a_rollout_is_read_again(case):
    case.roll([settings(), token(ONE), agent()])
    serve(case, log=words(TWO))
    case.start(agent(V2), batches=[1], soak=60, rollback=False)
    case.wait(lambda: case.images().get(FEW[0]) == V2, "the canary")
    case.patch("Secret", "token", data=token(TWO)["data"])
    crash(case, case.pods()[FEW[0]], TWO)
    assert_struck(case.finish(failed=True)["msg"])


def test_info_and_the_report_read_the_secrets_of_a_daemonset_that_another_tool_made(case, tmp_path):
    case.install(settings(), token(ONE), agent())
    break_each_pod(case, ONE)
    assert_struck(*reasons(case))

    variables = json.dumps({"report_namespace": case.namespace, "upkeep_report_dir": str(tmp_path)})
    env = {"KUBECONFIG": case.api.kubeconfig}
    run = run_playbook("upkeep.cluster.audit", "-vvv", "--diff", "-e", variables, env=env).succeeded()
    written = [path.read_text() for path in tmp_path.glob("latest.*")]
    assert [OWN_WORDS in text for text in written] == [True, True]
    assert not [text for text in (run.output, *written) if PLANTED in text]


def test_info_withholds_what_it_cannot_check(case):
    case.install(settings(), token(ONE), agent())
    break_each_pod(case, ONE)
    serve(case, forbidden="token")
    assert_withheld(reasons(case), "may not be read")
    serve(case)
    case.delete("Secret", "token")
    assert_withheld(reasons(case), "is gone")


def test_info_withholds_the_words_of_a_pod_that_started_with_a_lost_value(case):
    case.roll([settings(), token(ONE), agent()])
    break_each_pod(case, ONE)
    case.patch("Secret", "token", data=token(TWO)["data"])
    assert_withheld(reasons(case), "has changed")
    case.delete("Secret", "upkeep-key-agent")
    assert_withheld(reasons(case), "cannot be compared")


def test_info_quotes_pods_that_another_tool_has_rolled_onto_a_new_value(case):
    case.roll([settings(), token(ONE), few(secret="token")])
    case.patch("Secret", "token", data=token(TWO)["data"])
    case.patch("DaemonSet", "agent", spec={"template": few(V2, secret="token")["spec"]["template"]})
    case.wait(lambda: case.images() == on(FEW, V2), "the new pods")
    break_each_pod(case, TWO)
    assert_struck(*reasons(case))


def test_an_optional_secret_that_does_not_exist_withholds_nothing(case):
    case.install(settings(), few(container={"envFrom": [{"secretRef": {"name": "none", "optional": True}}]}))
    set_status(case, case.pods()[FEW[0]], state={"terminated": {"exitCode": 1, "message": OWN_WORDS}})
    assert OWN_WORDS in reasons(case)[0]


@pytest.mark.parametrize("name", ["token", "other"])
def test_an_old_pods_value_is_known_for_as_long_as_the_journal_or_the_cluster_has_it(case, name):
    case.roll([settings(), token(ONE), agent()])
    case.roll([token(TWO, name), agent(V2, name)], strategy="stage")
    break_each_pod(case, ONE)
    assert_struck(*reasons(case))
    case.check([token(TWO, name), agent(V2, name)], nodes=FEW[:1])
    case.roll([token("three"), agent(V1)], strategy="stage")
    case.roll([token("four"), agent(V2)], strategy="stage")
    assert_withheld(reasons(case), "has changed")


def test_a_copy_in_a_secrets_annotation_stays_out_of_the_diff(case):
    def deployed(version):
        return with_metadata(token(version), annotations={"kapp.k14s.io/original": f"{PLANTED} of {version}"})

    case.create(deployed("one"))
    for task in ({"definition": deployed("two")}, {"definition": token(), "state": "absent"}):
        assert "kapp.k14s.io/original" in case.check(**task).output
        assert "kapp.k14s.io/original" in case.roll(**task, keywords=DIFF).output
