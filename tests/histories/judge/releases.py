"""What a task with `release` promises beyond its DaemonSets."""

from dataclasses import replace

from ..observations import CONFIG, OWN, STORED
from ..steps import CONTROLLER, Scale
from .evidence import Evidence


def deployment(run):
    if run.setup.release and run.is_ok and not run.could_read(_runs_deployment):
        yield "it says ok, but the Deployment lacks ready pods of its template and config, or has others"
    if run.setup.release and run.is_rolled_back and not run.could_read(lambda state: _is_back(run, state)):
        yield "it says rolled back, but the Deployment's pods are not the old ones"


def replicas(run):
    """The manifest's number never changes, so only someone else may change the Deployment's."""
    before, after = (state.get((OWN, CONTROLLER)) for state in (run.start, run.end))
    if (
        before
        and after
        and before.replicas != after.replicas
        and not any(isinstance(each, Scale) for each in run.played.acts)
    ):
        yield f"it scaled the Deployment from {before.replicas} to {after.replicas}"


def pruning(run):
    left = [name for name in run.end.all(CONFIG) if not name.startswith(STORED) and (CONFIG, name) not in run.wanted]
    told = " ".join(run.result.get("kept", ()))
    if run.setup.release and run.is_ok and (silent := [name for name in left if f"/{name}" not in told]):
        yield f"it says ok, and neither pruned nor named {', '.join(silent)}"


def is_on_a_revision(run, state):
    """Whether all of it is as one earlier task asked. What someone else has changed may have been left."""
    touched = run.touched_by_others(0)
    for release in run.past.releases:
        asked = Evidence(
            run.setup, replace(run.played, step=replace(run.step, release=release)), run.timeline, run.past
        )
        if not asked.is_bad_release and all(
            key in touched or asked.is_wanted(key, state.get(key)) for key in asked.wanted
        ):
            alive = [node for node in run.start.live_nodes if run.stayed_alive(node, run.verdict_from)]
            pods = [state.pod(name, node) for name in run.setup.daemonsets for node in alive]
            return all(pod and state.is_current(pod) for pod in pods)
    return False


def _runs_deployment(state):
    pods = state.pods(CONTROLLER)
    return all(map(state.is_current, pods)) and len(pods) >= state[OWN, CONTROLLER].replicas


def _is_back(run, state):
    touched = run.touched_by_others(0)
    pods, template = state.pods(CONTROLLER), state[OWN, CONTROLLER].template
    is_edited = any((CONFIG, name) in touched for name in template.configs)
    is_old = all(pod.template == template and (is_edited or state.has_config(pod)) for pod in pods)
    return not any(pod.is_bad for pod in pods) and (is_old or (OWN, CONTROLLER) in touched)
