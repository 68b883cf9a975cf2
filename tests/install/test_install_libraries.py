"""A missing Python library gives Ansible's usual message, wherever the module runs."""

from support.playbook import run_tasks

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "missing-library"}, "data": {"a": "1"}}


def without(library, folder):
    (folder / "sitecustomize.py").write_text(f"import sys\nsys.modules[{library!r}] = None\n")
    return {"PYTHONPATH": folder}


def assert_names(library, run):
    assert run.results, run.output
    for result in run.results:
        assert result["failed"]
        assert f"Failed to import the required Python library ({library})" in result["msg"]


def test_kubernetes(tmp_path):
    modules = [
        {"upkeep.cluster.k8s_daemonset_rollout": {"namespace": "default", "definition": SETTINGS}},
        {"upkeep.cluster.k8s_daemonset_info": {"namespace": "default"}},
    ]
    as_a_module = {"async": 120, "poll": 1}
    tasks = [{**module, **way, "ignore_errors": True} for module in modules for way in ({}, as_a_module)]
    run = run_tasks(tasks, env={**without("kubernetes", tmp_path), "ANSIBLE_ASYNC_DIR": tmp_path})
    assert len(run.results) == len(tasks), run.output
    assert_names("kubernetes", run)


def test_openshift_is_needed_on_an_old_server(legacy_api_server, tmp_path):
    legacy_api_server.kubectl("create", "configmap", "missing-library")
    options = {"namespace": "default", "definition": SETTINGS, "kubeconfig": legacy_api_server.kubeconfig}
    run = run_tasks([{"upkeep.cluster.k8s_daemonset_rollout": options}], env=without("openshift", tmp_path))
    assert_names("openshift", run)


def test_an_old_urllib3_is_named(api_server, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import urllib3\ndel urllib3.HTTPHeaderDict  # as in 1.26\n")
    task = {"upkeep.cluster.k8s_daemonset_info": {"kubeconfig": api_server.kubeconfig}}
    assert_names("urllib3>=2", run_tasks([task], env={"PYTHONPATH": tmp_path}))


def test_pysocks_is_needed_for_a_socks_proxy(api_server, tmp_path):
    options = {"kubeconfig": api_server.kubeconfig, "proxy": f"socks5://127.0.0.1:{api_server.port}"}
    assert_names("PySocks", run_tasks([{"upkeep.cluster.k8s_daemonset_info": options}], env=without("socks", tmp_path)))


def test_ruamel_is_named_before_any_write(tmp_path):
    config = tmp_path / "master-config.yaml"
    config.write_text("apiVersion: v1\nkind: MasterConfig\nkubernetesMasterConfig: {masterCount: 1}\n")
    options = {"dest": tmp_path / "recycler_pod.yaml", "image": "recycler:1", "controller_config": config}
    run = run_tasks([{"upkeep.cluster.recycler_pod_template": options}], env=without("ruamel", tmp_path))
    assert_names("ruamel.yaml", run)
    assert not options["dest"].exists()
