"""What pauses and isolated config promise."""

from functools import partial

from ..observations import CONFIG, DAEMONSET, POD, DaemonSet, is_bad_data, original
from . import verdicts


def ending(run):
    """A canary that someone has harmed during its pause is a cause to fail."""
    was_paused = any(each.paused for each in run.start.all(DAEMONSET).values())
    is_harmed = was_paused and ("canary" in run.result.get("msg", "") or "the pause" in run.result.get("msg", ""))
    has_acts = any(each.follows_act or each.acts for each in [*run.past.runs[-3:], run.played])
    yield from (text for text in verdicts.ending(run) if not (is_harmed and has_acts and "a good release" in text))


def ok(run):
    def reads_the_originals_data(name, node, state):
        pod = state.pod(name, node)
        read = {original(each): data for each, data in pod.container.read.items()} if pod and pod.container else None
        declared = {each: run.wanted[CONFIG, each] for each in read or ()}
        return read and all(declared[each].items() <= read[each].items() for each in read)

    for name in run.setup.daemonsets if run.is_ok else ():
        if run.end[DAEMONSET, name].paused:
            yield f"it says ok, and leaves {name} marked as paused"
        for node in verdicts.promised_nodes(run):
            if not run.could_read(partial(reads_the_originals_data, name, node)):
                yield f"it says ok, but the pod of {name} on {node} has not read the task's config"


def paused(run):
    def has_canary(name, nodes, state):
        daemonset, pods = state[DAEMONSET, name], [state.pod(name, node) for node in nodes]
        is_held = daemonset.paused and daemonset.strategy == "OnDelete"
        is_of_task = all(
            pod and pod.ready and run.is_wanted((DAEMONSET, name), DaemonSet(pod.template)) for pod in pods
        )
        return is_held and pods and is_of_task and all(pod.template != daemonset.template for pod in pods)

    for each in run.result["daemonsets"] if run.is_paused else ():
        nodes = [node for node in (each["paused"] or {}).get("nodes", ()) if run.stayed_alive(node, run.played.first)]
        if nodes and not run.could_read(partial(has_canary, each["name"], nodes)):
            yield f"it says that {each['name']} is paused on {nodes}, which is no canary beside an old, held template"
    if run.is_paused and not any(each["paused"] for each in run.result["daemonsets"]):
        yield "it says paused, and names no canary"
    if run.is_paused and (written := [each.name for each in _changed_originals(run)]):
        yield f"it says paused, but has changed {', '.join(written)}"


def _changed_originals(run):
    """But for an edit of someone else's that it puts right."""
    edited = run.touched_by_others(0)
    changes = (each for each in run.writes if each.kind == CONFIG and each.value and run.timeline.before(each))
    return [each for each in changes if (CONFIG, each.name) not in edited]


def needless_changes(run):
    played, previous = run.played, run.past.previous
    if not (previous and previous.ending == "ok") or previous.acts or played.acts or played.follows_act:
        return
    if (previous.step.release, previous.step.state, "present") != (run.step.release, run.step.state, run.step.state):
        return
    was_paused = previous.result["paused"]
    if (run.step.pause_after or not was_paused) and any(each.wrote for each in played.requests):
        yield "a second run wrote"
    for each in previous.result["daemonsets"] if run.is_ok else ():
        canary = (each["paused"] or {}).get("nodes", ())
        if lost := [one.pod.name for one in run.deletions(each["name"]) if one.pod.node in canary]:
            yield f"the promotion replaced the canary's {', '.join(lost)}"


def unused_copies(run):
    """No template has ever named it, so no revision can."""
    templates = [each.value for each in run.timeline.changes if isinstance(each.value, DaemonSet)]
    named = {name for each in templates for name in each.template.configs}
    unused = [name for name in run.end.all(CONFIG) if original(name) != name and name not in named]
    if run.is_ok and any(each.wrote for each in run.played.requests) and unused:
        yield f"it says ok, and leaves the unused {', '.join(unused)}"


def contained_config(run):
    for change in run.timeline.between(run.played.first, run.played.settled, CONFIG):
        readers = [
            pod for pod in run.timeline.at(change.version).all(POD).values() if change.name in pod.template.configs
        ]
        if change.value and is_bad_data(change.value.data) and readers:
            yield f"it wrote bad data to {change.name}, which {readers[0].name} reads"
