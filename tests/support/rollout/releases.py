"""The workloads of a release, and what their pods run."""

import json
import os
import subprocess
from pathlib import Path

import yaml

from .. import tools
from .fleet import few
from .objects import OBEYS_MODE, V1, agent, manifest, settings, with_metadata

CHART = Path(__file__).parents[1] / "charts" / "storage"
RELEASE = "upkeep.cluster/release"


def _template(name, image, mode, **fields):
    template = agent(image, name=name, **fields)["spec"]["template"]
    template["metadata"]["annotations"] = {OBEYS_MODE: ""}
    template["spec"]["containers"][0]["env"] += [{"name": "MODE", "value": mode}] if mode else []
    return template


def deployment(image=V1, *, name="controller", mode=None, spec=(), **fields):
    """`mode` wins over that of its ConfigMap."""
    common = {"selector": {"matchLabels": {"app": name}}, "template": _template(name, image, mode, **fields)}
    return manifest("apps/v1", "Deployment", name, spec={"replicas": 2, **common, **dict(spec)})


def statefulset(image=V1, *, name="store", spec=(), **fields):
    return deployment(image, name=name, spec={"serviceName": name, **dict(spec)}, **fields) | {"kind": "StatefulSet"}


def job(image=V1, *, name="migrate", mode=None, spec=(), **fields):
    template = _template(name, image, mode, **{"restartPolicy": "Never"} | fields)
    return manifest("batch/v1", "Job", name, spec={"backoffLimit": 0, "template": template, **dict(spec)})


def daemonset(image=V1, *, mode=None, **fields):
    body = few(image, strategy={"maxUnavailable": 3})
    nodes = body["spec"]["template"]["spec"]["nodeSelector"]
    body["spec"]["template"] = _template("agent", image, mode, nodeSelector=nodes, **fields)
    return body


def service(port=80, name="api"):
    return manifest("v1", "Service", name, spec={"selector": {"app": "controller"}, "ports": [{"port": port}]})


def role(*verbs, name="reader"):
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": list(verbs or ["get"])}]
    return manifest("rbac.authorization.k8s.io/v1", "Role", name, rules=rules)


def hook(body, phases, weight=0, policy=None):
    annotations = {"helm.sh/hook": phases, "helm.sh/hook-weight": str(weight)}
    return with_metadata(body, annotations=annotations | ({"helm.sh/hook-delete-policy": policy} if policy else {}))


def suite(image=V1, mode="one"):
    return [settings(mode), service(), role(), deployment(image), statefulset(image), job(image), daemonset(image)]


def replaced(objects, *others):
    """Each of `others` takes the place of its namesake, or is added."""
    by_name = {(each["kind"], each["metadata"]["name"]): each for each in (*objects, *others)}
    return list(by_name.values())


def pods_of(case, name):
    return [pod for pod in case.list("Pod", f"app={name}") if "deletionTimestamp" not in pod["metadata"]]


def running(case, name):
    """The image of each pod that works or has succeeded, and None for any other."""

    def works(status):
        conditions = {each["type"]: each["status"] for each in status.get("conditions", ())}
        return status["phase"] == "Succeeded" or conditions.get("Ready") == "True"

    return [pod["spec"]["containers"][0]["image"] if works(pod["status"]) else None for pod in pods_of(case, name)]


def uids(case, *names):
    return {pod["metadata"]["uid"] for name in names for pod in pods_of(case, name)}


def outcomes(result):
    return {each["name"]: each["outcome"] for each in result["workloads"]}


def small_chart(folder, template, version="1.0.0"):
    (folder / "templates").mkdir(parents=True, exist_ok=True)
    (folder / "Chart.yaml").write_text(f"apiVersion: v2\nname: small\nversion: {version}\n")
    (folder / "templates" / "all.yaml").write_text(template)
    return folder


def with_mode(expression):
    return yaml.safe_dump(settings("HERE")).replace("HERE", f"{{{{ {expression} | quote }}}}")


def helm_upgrade(values):
    """Helm's arguments for the test chart."""
    flags = [f"--set-json={key}={json.dumps(value)}" for key, value in values.items()]
    return ["upgrade", "--install", "storage", CHART, "--wait", *flags]


def helm(case, *arguments, version="helm"):
    command = [tools.bin_dir(version) / "helm", f"--kubeconfig={case.api.kubeconfig}", f"--namespace={case.namespace}"]
    home = {f"HELM_{name}_HOME": str(case.player.folder / "helm") for name in ("CACHE", "CONFIG", "DATA")}
    done = subprocess.run([*command, *arguments], env=os.environ | home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def with_tools(new_player, case, *names):
    """From now on, the case's tasks run in a playbook that has only these programs beside the system's."""
    home = case.player.folder / f"home-{case.namespace}"
    variables = {f"HELM_{name}_HOME": home for name in ("CACHE", "CONFIG", "DATA")}
    case.player = new_player(environment={"PATH": path_with(*names), **variables})
    return case


def path_with(*names):
    """A PATH that has these entries of tools.PACKAGES."""
    return os.pathsep.join([*(str(tools.bin_dir(name)) for name in names), os.environ["PATH"]])
