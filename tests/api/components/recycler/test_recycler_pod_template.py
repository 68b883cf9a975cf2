"""The module through ansible-playbook, on this Python and on a Python 2.7 host under ansible-core 2.16."""

import sys

import pytest
import yaml

from support import environments, tools
from support.playbook import run_tasks
from support.recycler import HOSTPATH, KUBEADM, MASTER_CONFIG, NFS, POD, STATIC_POD


@pytest.fixture(params=["current", "python2.7"])
def run(request):
    """Runs the module once for each set of options, and returns the run."""
    old = request.param == "python2.7"
    bin_dir = environments.bin_dir("oldest") if old else None
    python = tools.bin_dir("python2.7") / "python2.7" if old else sys.executable
    options = {"bin_dir": bin_dir, "env": {"ANSIBLE_PIPELINING": "true"}}

    def run(*calls, arguments=()):
        tasks = [{"upkeep.cluster.recycler_pod_template": call, "ignore_errors": True} for call in calls]
        variables = {"ansible_python_interpreter": python, "team": "storage"}
        return run_tasks(tasks, *arguments, variables=variables, **options).succeeded()

    run.python = python
    return run


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(0o600)
    return path


def outcomes(done):
    assert not any(result["failed"] for result in done.results), done.output
    return [(result["changed"], result["restart_required"]) for result in done.results]


def test_all_three_configurations_there_and_back(run, tmp_path):
    texts = {"master": "\ufeff" + MASTER_CONFIG.replace("\n", "\r\n"), "pod": STATIC_POD, "kubeadm": KUBEADM}
    configs = {write(tmp_path / name / "config.yaml", text): text for name, text in texts.items()}
    calls = [{"dest": config.parent / "new" / "pod.yaml", "controller_config": config} for config in configs]

    done = run(*calls, calls[0], {**calls[0], "mode": "0640"}, arguments=["--diff", "-vvv"])
    assert f"{run.python} " in done.output
    assert outcomes(done) == [(True, True)] * 3 + [(False, False), (True, False)]
    assert "hunter2" not in done.output + str(done.results)
    for call in calls:
        text = call["controller_config"].read_text()
        assert NFS in text
        assert HOSTPATH in text
        assert text.count(str(call["dest"])) >= 2
        assert call["controller_config"].stat().st_mode & 0o777 == 0o600
    assert [call["dest"].stat().st_mode & 0o777 for call in calls] == [0o640, 0o644, 0o644]
    namespaces = [yaml.safe_load(call["dest"].read_text())["metadata"]["namespace"] for call in calls]
    assert namespaces == ["openshift-infra", "kube-system", "kube-system"]

    removals = [{**call, "state": "absent"} for call in calls]
    assert outcomes(run(*removals, removals[0])) == [(True, True)] * 3 + [(False, False)]
    assert {path: path.read_bytes().decode() for path in tmp_path.rglob("*") if path.is_file()} == configs


@pytest.mark.main_path
def test_check_mode_writes_nothing(run, tmp_path):
    config = write(tmp_path / "master-config.yaml", MASTER_CONFIG)
    done = run({"dest": tmp_path / "new" / "pod.yaml", "controller_config": config}, arguments=["--check", "--diff"])
    assert outcomes(done) == [(True, True)]
    assert f"+{NFS}: " in done.output
    assert (list(tmp_path.iterdir()), config.read_text()) == ([config], MASTER_CONFIG)


def test_own_pods(run, tmp_path):
    source = write(tmp_path / "pod.j2", POD.replace("storage", "{{ team }}"))
    definition = yaml.safe_load(POD + "    env: [{name: A, value: 'y'}, {name: B, value: '1e3'}]\n")
    done = run(
        {"dest": tmp_path / "src", "src": source},
        {"dest": tmp_path / "definition", "definition": definition},
        {"dest": tmp_path / "command", "command": "rm -rf /scrub/{a,b}"},
    )
    assert outcomes(done) == [(True, True)] * 3
    assert (tmp_path / "src").read_text() == POD
    assert yaml.safe_load((tmp_path / "definition").read_text()) == definition
    assert '"1e3"' in (tmp_path / "definition").read_text()
    assert '["/bin/sh", "-c", "rm -rf /scrub/{a,b}"]' in (tmp_path / "command").read_text()


def test_a_source_and_an_old_template_in_utf16(run, tmp_path):
    source, dest = tmp_path / "pod.j2", tmp_path / "pod.yaml"
    source.write_text(POD.replace("storage", "{{ team }}"), encoding="utf-16")
    dest.write_text(POD, encoding="utf-16")
    done = run({"dest": dest, "src": source}, arguments=["--diff"])
    assert (outcomes(done), dest.read_text()) == ([(True, False)], POD)
    assert "admits the pod was not checked" in done.last["msg"]


def test_bad_input_is_refused_before_any_write(run, tmp_path):
    config = write(tmp_path / "master" / "master-config.yaml", MASTER_CONFIG)
    latin = tmp_path / "latin.yaml"
    latin.write_bytes(MASTER_CONFIG.encode("latin-1"))
    refusals = {
        "could not see": {"dest": tmp_path / "pod.yaml"},
        "needs a file of its own": {"dest": config},
        "absolute path": {"dest": "pod.yaml"},
        "directory": {"dest": config.parent, "controller_config": None, "state": "absent"},
        "does not exist": {"controller_config": tmp_path / "none.yaml"},
        "line 27: not UTF-8": {"controller_config": latin},
        "it has no volume": {"definition": {"kind": "Pod"}},
        "deletes nothing": {"command": ["true"]},
        "needs a name and an image": {"image": ""},
        "excludes image": {"definition": POD, "image": "a"},
        "Cannot render": {"src": tmp_path / "none.j2"},
        "volume_plugins is empty": {"volume_plugins": []},
    }
    done = run(*({"dest": config.parent / "pod.yaml", "controller_config": config, **o} for o in refusals.values()))
    for message, result in zip(refusals, done.results, strict=True):
        assert message in result["msg"]
    assert (set(tmp_path.rglob("*")), config.read_text()) == ({latin, config.parent, config}, MASTER_CONFIG)
