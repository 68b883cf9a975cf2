"""What colleagues, other tools and kubelets do to a Case's objects."""

import itertools

from .api import path_of

RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"
_stamps = itertools.count(1)


def edit_daemonset(case, manager, name="agent", **spec):
    path, patch_type = path_of("DaemonSet", name, case.namespace), "application/strategic-merge-patch+json"
    return case.api.call("PATCH", path, {"spec": spec}, patch_type, fieldManager=manager)


def edit_container(case, name="agent", **fields):
    edit_daemonset(case, "kubectl-edit", name, template={"spec": {"containers": [{"name": "main", **fields}]}})


def add_variable(case, name="agent"):
    edit_container(case, name, env=[{"name": "THEIRS", "value": "1"}])


def has_variable(case, name="agent"):
    return {"name": "THEIRS", "value": "1"} in case.spec(name)["template"]["spec"]["containers"][0]["env"]


def rollout_restart(case, name="agent"):
    stamp = {RESTARTED_AT: f"2026-01-01T00:00:{next(_stamps):02}Z"}
    edit_daemonset(case, "kubectl-rollout", name, template={"metadata": {"annotations": stamp}})


def rolled_by_controller(case, act, name="agent"):
    """Does `act`, and waits until each pod has been replaced."""
    before = {pod.uid for pod in case.all_pods(name)}
    act()
    case.wait(
        lambda: sum(pod.ready and pod.uid not in before for pod in case.all_pods(name)) == len(before), "new pods"
    )
    case.settle(name)


def restart_container(case, pod, *, ready=True):
    """Unless it is `ready`, it keeps crashing."""
    status = case.get("Pod", pod.name)["status"]
    status["conditions"] = [{"type": "Ready", "status": str(ready)}]
    container = status["containerStatuses"][0]
    container.update(restartCount=container["restartCount"] + 1, ready=ready, lastState={"terminated": {"exitCode": 3}})
    if not ready:
        container["state"] = {"waiting": {"reason": "CrashLoopBackOff"}}
    case.patch("Pod", f"{pod.name}/status", status=status)


def once(proxy, matches, act):
    """Does `act` just before the first request that `matches` goes on."""
    todo = [act]

    def before(call):
        if todo and matches(call):
            todo.pop()()

    proxy.before = before


def is_pod_deletion(call, name="agent"):
    return call.method == "DELETE" and f"/pods/{name}-" in call.path
