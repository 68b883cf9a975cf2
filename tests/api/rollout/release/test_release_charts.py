"""Charts, with the real Helm 3 and 4, and Kustomize folders."""

import json
import shutil
import subprocess

import pytest
import yaml

from support import paths
from support.chart_server import serving
from support.rollout.case import assert_names
from support.rollout.objects import PLANTED, V1, V2, settings
from support.rollout.releases import (
    CHART,
    daemonset,
    deployment,
    helm,
    helm_upgrade,
    path_with,
    running,
    small_chart,
    uids,
    with_mode,
    with_tools,
)

NAMES = ("controller", "store", "agent")
VALUES = {"nodeSelector": {"upkeep.test/few": "true"}}


@pytest.fixture(params=["helm", "helm3"])
def version(request):
    return request.param


@pytest.fixture
def charts(case, new_player):
    case.defaults["release"] = "storage"
    return lambda *names: with_tools(new_player, case, *names)


def test_a_chart_is_rendered_for_this_cluster_and_keeps_its_password(charts, version, tmp_path):
    case, chart = charts(version), shutil.copytree(CHART, tmp_path / "chart")
    for path in chart.rglob("*.yaml"):  # a kind that the cluster has never served
        path.write_text(path.read_text().replace("storage.upkeep.test", f"{case.namespace}.test"))
    options = {"chart_ref": chart, "values": VALUES}
    assert case.check(**options)["changed"]
    assert "differently" not in case.roll(**options).warnings
    assert case.get("ConfigMap", "settings")["data"] == {
        "MODE": "one",
        "KUBERNETES": f"v{paths.OLD}",
        "HAS_POOLS": "true",
    }
    assert case.names("Job") == ["after", "migrate"]
    case.repeat(**options)
    password = case.get("Secret", "password")["data"]
    result = case.roll(chart_ref=chart, values=VALUES | {"image": V2}, keywords={"async": 120, "poll": 1})
    assert (result["revision"], case.get("Secret", "password")["data"]) == (2, password)
    assert running(case, "controller") == [V2, V2]


@pytest.mark.parametrize("isolates", [False, True], ids=["originals", "copies"])
def test_helm_hands_a_release_over_and_takes_it_back(charts, version, isolates):
    case = charts(version)
    case.defaults["isolate_config"] = isolates
    values = VALUES | {"job": False}

    def upgrade(**changes):
        helm(case, *helm_upgrade(values | changes), "--timeout=90s", version=version)

    upgrade(modes={"store": "special"})
    before = uids(case, *NAMES, "after")
    assert_names(case.refuse(chart_ref=CHART, values=values, release="other"), "belongs to Helm's Release .*/storage")
    result = case.roll(chart_ref=CHART, values=values | {"modes": {"store": "special"}})
    assert (uids(case, *NAMES, "after"), case.get("Job", "before")) == (before, None)
    assert "still claims" not in result.warnings
    changes = {"image": V2, "mode": "two", "dashboards": 1}
    case.roll(chart_ref=CHART, values=values | changes)
    assert "env" not in case.get("StatefulSet", "store")["spec"]["template"]["spec"]["containers"][0]
    assert case.fail(chart_ref=CHART, values=values | {"modes": {"controller": "crash"}})["rolled_back"]
    case.repeat(chart_ref=CHART, values=values | changes)
    before = uids(case, *NAMES)
    upgrade(**changes)
    assert (uids(case, *NAMES) == before, "-upkeep-" in json.dumps(case.spec())) == (not isolates, False)
    upgrade(image=V1, mode="three", dashboards=1)
    assert (case.mode(), case.image()) == ("three", V1)


def test_a_package_a_repository_and_a_registry(charts, version, tmp_path):
    case = charts(version)
    for number in ("1.0.0", "1.10.0"):
        helm(case, "package", small_chart(tmp_path / "small", with_mode(".Chart.Version"), number), "-d", tmp_path)
    with serving(tmp_path) as address:
        sources = [
            ({"chart_ref": tmp_path / "small-1.0.0.tgz"}, "1.0.0"),
            ({"chart_ref": "small", "chart_repo_url": f"http://{address}"}, "1.10.0"),
            ({"chart_ref": "small", "chart_repo_url": f"http://{address}", "chart_version": "1.0.0"}, "1.0.0"),
            ({"chart_ref": f"oci://{address}/charts/small", "chart_version": "1.10.0"}, "1.10.0"),
            ({"chart_ref": f"http://{address}/small-1.0.0.tgz"}, "1.0.0"),
        ]
        for options, expected in sources:
            case.roll(**options)
            assert case.mode() == expected
        missing = case.refuse(chart_ref="small", chart_repo_url=f"http://{address}", chart_version="9.0.0")
        assert_names(missing, "cannot fetch", "9.0.0")
        assert_names(case.refuse(chart_ref=f"oci://{address}/charts/none", chart_version="1.0.0"), "not found")


def test_values_merge_in_order_and_stay_out_of_commands_and_output(case, new_player, tmp_path):
    spy = tmp_path / "bin" / "helm"
    spy.parent.mkdir()
    spy.write_text(
        f'#!/bin/sh\necho "$@" >>{tmp_path}/commands\nexec {shutil.which("helm", path=path_with("helm"))} "$@"\n'
    )
    spy.chmod(0o755)
    (tmp_path / "password").write_text("open")
    variables = {"PATH": f"{spy.parent}:{path_with()}", "ANSIBLE_VAULT_PASSWORD_FILE": tmp_path / "password"}
    case.player = new_player(environment=variables)
    chart = small_chart(tmp_path / "small", with_mode('list .Values.a .Values.b .Values.c | join ","'))
    files = [tmp_path / "first.yaml", tmp_path / "with, comma.yaml"]
    files[0].write_bytes("a: é\r\nb: first\r\nc: first\r\n".encode("utf-16"))
    files[1].write_text(f"b: vaulted\nc: second\nsecret: {PLANTED}-file\n")
    subprocess.run(
        ["ansible-vault", "encrypt", "--vault-password-file", tmp_path / "password", files[1]],
        check=True,
        capture_output=True,
    )
    options = {
        "release": "small",
        "chart_ref": chart,
        "values_files": files,
        "values": {"c": "a,b=c", "d": f"{PLANTED}-x"},
    }
    case.roll(**options)
    assert case.mode() == "é,vaulted,a,b=c"
    small_chart(chart, '{{ fail (printf "will not take %s or %s" .Values.d .Values.secret) }}')
    assert_names(case.refuse(**options), "does not render", "small/templates/all.yaml", r"will not take \*+ or \*+")
    files[0].write_text("a: [unclosed\n")
    assert_names(case.refuse(**options), "first.yaml", "line 1")
    assert PLANTED not in (tmp_path / "commands").read_text()


def test_a_random_chart_is_warned_of_and_an_empty_one_is_refused(charts, tmp_path):
    case = charts("helm")
    chart = small_chart(tmp_path / "small", with_mode("randAlpha 9"))
    assert_names(case.roll(chart_ref=chart).warnings, "renders ConfigMap settings differently")
    small_chart(chart, "{{ if false }}x{{ end }}")
    assert_names(case.refuse(chart_ref=chart), "renders to no objects")
    assert case.roll(state="absent")["changed"]
    assert not case.get("ConfigMap", "settings")


def test_lookup_reads_as_the_tasks_user(charts, tmp_path):
    case = charts("helm")
    chart = small_chart(tmp_path / "small", with_mode('lookup "v1" "Node" "" "node-00" | len'))
    assert_names(case.refuse(chart_ref=chart, impersonate_user="nobody"), "nobody")


def test_missing_programs_are_named(case, tmp_path):
    nothing = {"environment": {"PATH": str(tmp_path)}}
    assert_names(case.refuse(release="small", chart_ref=CHART, keywords=nothing), "needs the `helm` program", "helm.sh")
    (tmp_path / "kustomization.yaml").write_text("resources: []")
    assert_names(case.refuse(src=tmp_path, keywords=nothing), "neither `kustomize` nor `kubectl`")


@pytest.mark.parametrize("program", ["kustomize", paths.OLD])
def test_kustomizes_generated_config_is_pruned_once_no_pod_names_it(charts, program, tmp_path):
    case = charts(program)
    case.defaults["isolate_config"] = False
    agent = daemonset()
    agent["spec"]["updateStrategy"] = {"type": "OnDelete"}
    (tmp_path / "workloads.yaml").write_text(yaml.safe_dump_all([deployment(), agent]))

    def generate(*literals, **options):
        generator = {"name": settings()["metadata"]["name"], "literals": list(literals)}
        (tmp_path / "kustomization.yaml").write_text(
            json.dumps({"resources": ["workloads.yaml"], "configMapGenerator": [generator]})
        )
        case.start(src=tmp_path, **options)
        return case.finish(failed=None), [
            each["data"]["MODE"] for each in case.list("ConfigMap") if "MODE" in each["data"]
        ]

    assert generate("MODE=one")[1] == ["one"]
    assert sorted(generate("MODE=two", strategy="stage")[1]) == ["one", "two"]
    assert generate("MODE=two")[1] == ["two"]
    assert generate("MODE=crash")[1] == ["two"]
    assert_names(generate(f"{PLANTED}-without-a-key")[0]["msg"], "cannot build")
