"""A chart's whole life with real pods: from Helm, through every kind's failure, and back to Helm."""

from support.rollout.api import path_of
from support.rollout.case import assert_names
from support.rollout.objects import V1, V2
from support.rollout.releases import CHART, helm, helm_upgrade, pods_of, running, uids, with_tools

LASTING = ("controller", "store", "agent")


def assert_all_run(case, image, mode):
    for name in LASTING:
        assert running(case, name) == [image] * 2, name
        for pod in pods_of(case, name):
            log = case.api.text("GET", path_of("Pod", f"{pod['metadata']['name']}/log", case.namespace))
            assert log.startswith(f"mode={mode}\n"), name
    assert case.get("Role", "storage")["rules"][0]["verbs"] == (["get"] if mode == "one" else ["get", "list"])


def test_a_chart_from_helm_and_back(case, new_player):
    with_tools(new_player, case, "helm").defaults["release"] = "storage"

    def by_helm(**values):
        helm(case, *helm_upgrade(values), "--timeout=200s")

    by_helm()
    case.wait(lambda: running(case, "migrate") == [V1], "the Job")
    before, password = uids(case, *LASTING, "migrate", "after"), case.get("Secret", "password")["data"]
    assert case.roll(chart_ref=CHART)["revision"] == 1
    assert uids(case, *LASTING, "migrate", "after") == before

    good = {"image": V2, "mode": "two"}
    assert case.roll(chart_ref=CHART, values=good)["revision"] == 2
    assert_all_run(case, V2, "two")
    assert [running(case, name) for name in ("before", "migrate", "after", "farewell")] == [[V2], [V2], [V2], []]

    for name in (*LASTING, "migrate"):
        result = case.fail(chart_ref=CHART, values=good | {"modes": {name: "crash"}, "dashboards": 1, "hooks": False})
        print(result["msg"])
        assert_names(result["msg"], f"/{name} failed to roll out", "exit 3", r"fatal: cannot log in with \*+")
        assert (result["rolled_back"], case.get("ConfigMap", "dashboard-0")) == (True, None)
        assert_all_run(case, V2, "two")
    assert running(case, "migrate") == [V2]

    result = case.roll(chart_ref=CHART, values=good | {"metrics": False, "job": False})
    assert sorted(name.split()[0] for name in result["pruned"]) == ["Job", "Service"]
    assert (case.list("Service"), case.get("Job", "migrate")) == ([], None)

    assert case.roll(state="rolled_back", revision=1)["revision"] == 4
    assert_all_run(case, V1, "one")
    assert case.names("Service") == ["metrics"]

    case.roll(chart_ref=CHART, state="restarted", isolate_config=False)  # or Helm would rename the copies
    case.delete("Job", "migrate", propagationPolicy="Background")
    before = uids(case, *LASTING)
    by_helm()
    assert uids(case, *LASTING) == before
    by_helm(image=V2, job=False)
    case.wait(lambda: all(running(case, name) == [V2] * 2 for name in LASTING), "Helm's upgrade")
    assert case.get("Secret", "password")["data"] == password
