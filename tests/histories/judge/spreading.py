"""Promise 3: a failure never spreads, and only watched time counts."""

from ..observations import DAEMONSET, POD, is_bad_data
from ..steps import is_bad
from .evidence import values_of


def _canary_size(run):
    first = run.step.batches[0]
    return first if isinstance(first, int) else None


def victims(run):
    """Ready pods that gave way to bad ones. A container that restarts into bad config is a documented limit.

    So is a pod that someone else deletes while a run has the new template in place.
    """
    touched = run.touched_by_others(run.played.first)
    for name in run.setup.daemonsets:
        is_left_to_run = (DAEMONSET, name) not in touched
        lost = [
            each
            for each in run.replacements
            if each.pod.daemonset == name and each.is_loss and (each.sent or is_left_to_run)
            if run.stayed_alive(each.pod.node, each.version) and each.pod.name not in run.played.deleted
        ]
        nodes = {each.pod.node for each in lost}
        already = {pod.node for pod in run.start.pods(name) if pod.is_bad and _is_plainly_down(run, pod)}
        if late := [each.pod.name for each in lost if each.version > run.turned_at]:
            yield f"a rollback replaced the healthy {', '.join(late)} with bad pods"
        elif nodes and len(nodes | already) > min(run.limit, _canary_size(run) or run.limit):
            yield f"a bad release of {name} spread to {', '.join(sorted(nodes))}, with {len(already)} nodes bad before"
        if is_left_to_run and _is_left_to_controller(run, name):
            yield f"it left {name} with a bad template under RollingUpdate"


def _is_plainly_down(run, pod):
    versions = [state.get((POD, pod.name)) for state in run.timeline.states(run.played.first, run.played.last)]
    return run.stayed_alive(pod.node, run.played.first) and not any(each.ready for each in versions if each)


def _is_left_to_controller(run, name):
    before, after = run.start.get((DAEMONSET, name)), run.end.get((DAEMONSET, name))
    if not (before and after) or (before.template, before.strategy) == (after.template, after.strategy):
        return False
    data = run.end.data(after.template.configs).values()
    is_harmful = is_bad(after.template.image) or any(is_bad_data(each) for each in data if each)
    has_prey = any(pod.ready and pod.template != after.template for pod in run.end.pods(name))
    return after.strategy == "RollingUpdate" and is_harmful and has_prey


def bad_targets(run):
    """A bad value was never seen healthy, so only a task that asks for it may write it."""
    for change in run.writes:
        before, key = run.timeline.before(change), (change.kind, change.name)
        asked = run.wanted.get(key, {}) if run.step.state != "rolled_back" else {}
        for field, value in values_of(change.value).items() if change.value else ():
            if is_bad(value) and value not in (asked.get(field), before and values_of(before).get(field)):
                yield f"it took {' '.join(key)} back to {value}, which was never healthy"


def _had_something_to_lose(run, deletion):
    """A pod that merely turned unready during the run may well recover."""
    earlier = run.start.get((POD, deletion.pod.name))
    return (deletion.pod.ready or (earlier and earlier.ready)) and not deletion.pod.is_bad


def _is_under_way(run, deletion, version):
    is_ready = deletion.readiness and deletion.readiness.version < version
    return not is_ready and run.stayed_alive(deletion.pod.node, deletion.version)


def _proved_at(run, name, version, seconds):
    """The earliest time at which a pod of the template of `version` can have been watched, ready, for so long."""
    template, times = run.timeline.at(version)[DAEMONSET, name].template, []
    changes = run.timeline.between(run.played.first, version, POD)
    seen = [(run.played.first, pod) for pod in run.start.pods(name)] + [(each.version, each.value) for each in changes]
    for since, pod in seen:
        if pod and pod.daemonset == name and pod.ready and not pod.terminating and pod.template == template:
            until = run.after_watching(max(pod.container.started, run.played.began), seconds)
            ends = [
                each.heard
                for each in changes
                if each.name == pod.name and each.version > since and not (each.value and each.value.ready)
            ]
            # News of its end that came in the last second may not have reached the run.
            if not ends or not seconds or ends[0] > until - 1:
                times.append(until)
    return min(times, default=None)


def limit(run):
    for name in run.setup.daemonsets:
        forwards = [each for each in run.deletions(name) if each.version < run.turned_at]
        backwards = [each for each in run.deletions(name) if each.version > run.turned_at]
        backwards = [each for each in backwards if each.pod.ready and not each.pod.is_bad]
        for phase in ([each for each in forwards if _had_something_to_lose(run, each)], backwards):
            for count, deletion in enumerate(phase):
                busy = [each for each in phase[:count] if _is_under_way(run, each, deletion.version)]
                busy = [each for each in busy if each.pod.node != deletion.pod.node]
                if len(busy) >= run.limit and (deletion.pod.ready or not _proved_at(run, name, deletion.version, 0)):
                    yield f"it deleted {deletion.pod.name} with {len(busy)} nodes under way and a limit of {run.limit}"
                    break


def canary(run):
    size = _canary_size(run)
    for name in run.setup.daemonsets if size else ():
        risked = [each for each in run.deletions(name) if each.version < run.turned_at]
        risked = [each for each in risked if _had_something_to_lose(run, each)]
        for count, deletion in enumerate(risked):
            # A canary whose node is lost may be followed by another.
            canaries = [each for each in risked[:count] if run.stayed_alive(each.pod.node, each.version)]
            proved_at = _proved_at(run, name, deletion.version, run.step.soak)
            if len(canaries) >= size and (proved_at is None or deletion.sent < proved_at):
                yield f"it deleted {deletion.pod.name} before a canary had been watched through its soak"
                break


def soak(run):
    if run.is_ok and run.played.ended < run.soaked_at:
        yield f"it says ok {run.soaked_at - run.played.ended:.1f} s before it can have watched the whole soak"
