"""The tools that are compared. Each turns a list of manifests, one for each task, into a command."""

import json
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import yaml

from support import paths, tools
from support.playbook import ansible_environment, run_tasks

from .clusters import NAMESPACE, Requests

ANSIBLE = "12.3.0"  # the package on PyPI from which kubernetes.core is taken
PATIENCE = 600
ROLLOUT = "upkeep.cluster.k8s_daemonset_rollout"


class Sample(NamedTuple):
    seconds: float
    mebibytes: float | None = None
    requests: Requests | None = None


def peer_collections():
    folder = paths.CACHE / f"ansible-{ANSIBLE}"
    with tools.building(folder) as needed:
        if needed:
            download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", f"--dest={folder}"]
            subprocess.run([*download, f"ansible=={ANSIBLE}"], check=True)
            with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
                wheel.extractall(folder, [name for name in wheel.namelist() if "/kubernetes/core/" in name])
    return folder


def upkeep(cluster, manifests, **options):
    files = _write(cluster, manifests)
    return playbook(cluster, [{ROLLOUT: {"src": file, "soak": 0, **options}} for file in files])


def kubernetes_core(cluster, manifests):
    options = {"apply": True, "wait": True, "wait_timeout": PATIENCE}
    return playbook(cluster, [{"kubernetes.core.k8s": {"src": file, **options}} for file in _write(cluster, manifests)])


def kubectl(cluster, manifests):
    commands = []
    for file, manifest in zip(_write(cluster, manifests), manifests, strict=True):
        name = manifest[-1]["metadata"]["name"]
        commands += [["apply", "-f", file], ["rollout", "status", f"daemonset/{name}", f"--timeout={PATIENCE}s"]]
    return ["sh", "-ec", "\n".join(shlex.join([str(cluster.kubectl), "-n", NAMESPACE, *each]) for each in commands)]


def playbook(cluster, tasks):
    path = cluster.folder / "playbook.yml"
    path.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    return ["ansible-playbook", path]


def timed(folder, kubeconfig, command):
    environment = ansible_environment(
        KUBECONFIG=kubeconfig,
        KUBECACHEDIR=folder / "kubectl-cache",
        TMPDIR=folder,
        PYTHONDONTWRITEBYTECODE="",
        ANSIBLE_PIPELINING="true",
        ANSIBLE_COLLECTIONS_PATH=f"{paths.COLLECTIONS}:{peer_collections()}",
    )
    log = folder / "contender.log"
    measure = [sys.executable, "-IS", Path(__file__).with_name("measure.py"), log, *command]
    code, seconds, mebibytes = subprocess.check_output(
        measure, env=environment, cwd=folder, stdin=subprocess.DEVNULL
    ).split()
    assert int(code) == 0, f"{command[0]} failed:\n{log.read_text()[-3000:]}"
    return Sample(float(seconds), float(mebibytes))


def run(cluster, command):
    cluster.requests()
    sample = timed(cluster.folder, cluster.kubeconfig, command)
    return sample._replace(requests=cluster.requests())


def result_of(cluster, module, **options):
    """Run one task where its result matters, and its time does not."""
    return run_tasks([{module: options}], env={"KUBECONFIG": cluster.kubeconfig}, timeout=3 * PATIENCE).last


def _write(cluster, manifests):
    files = [cluster.folder / f"manifest-{number}.yaml" for number in range(len(manifests))]
    for file, manifest in zip(files, manifests, strict=True):
        file.write_text(yaml.safe_dump_all(json.loads(json.dumps(manifest))))
    return list(map(str, files))
