"""Promise 1: what a run and k8s_daemonset_info say is true, and a run fails only with a cause."""

import re
from functools import partial

from ..observations import CONFIG, DAEMONSET, NODE, POD, DaemonSet, content
from . import releases


def ending(run):
    played, past = run.played, run.past
    if played.ending in ("raised", "hung"):
        yield f"the run {played.ending}: {run.result['msg']}"
    if played.ending in ("ok", "failed") and (run.writes or run.deletions()) and not run.result.get("changed"):
        yield "it changed the cluster, and says `changed: false`"
    if played.acts:
        return
    if run.step.state != "rolled_back" and not run.is_bad_release:
        # A current pod that is merely unready is waited for, not replaced, so it is a cause.
        if played.ending == "failed" and not played.broken & run.end.all(POD).keys():
            yield "a good release failed, and nothing disturbed it"
    elif _has_way_back(run) and not run.is_rolled_back:
        if run.step.state == "rolled_back" and past.can_undo:
            yield "the last rollout was not undone, and nobody has changed anything since"
        elif run.step.state != "rolled_back" and run.step.rollback and run.writes and not past.is_unfinished:
            yield "a bad release was not rolled back, and nothing stood in the way"


def _has_way_back(run):
    if not run.past.origins or run.touched_by_others(run.past.origins[0]):
        return False
    origin = run.timeline.at(run.past.origins[0])
    is_proved = run.past.success > 0 and not run.timeline.between(run.past.origins[0], run.played.last, NODE)
    return is_proved and not run.played.broken and all(map(origin.is_healthy, run.setup.daemonsets))


def promised_nodes(run):
    """Nodes that are not Ready are skipped, and one that joins late is not waited for."""
    return sorted(node for node in run.start.all(NODE) if run.stayed_alive(node, run.verdict_from))


def ok(run):
    if not run.is_ok:
        return
    for key in run.wanted:
        if not run.could_read(lambda state, key=key: run.is_wanted(key, state.get(key))):
            yield f"it says ok, but {' '.join(key)} is not what the task applies"
    for name, strategy in zip(run.setup.daemonsets, run.setup.strategies, strict=True):
        if not run.could_read(partial(_has_strategy, name, strategy)):
            yield f"it says ok, but {name} has not got its update strategy back"
        for node in promised_nodes(run):
            pod = run.end.pod(name, node)
            if not run.could_read(partial(_is_current, name, node)):
                yield f"it says ok, but {node} has no ready pod of {name} with the present template and config"
            elif run.step.state == "restarted" and pod and (POD, pod.name) in run.start:
                yield f"it says ok, but did not restart {pod.name}"


def _has_strategy(name, strategy, state):
    daemonset = state.get((DAEMONSET, name))
    return daemonset and daemonset.strategy == strategy and not daemonset.held


def _is_current(name, node, state):
    pod = state.pod(name, node)
    return pod and state.is_current(pod)


def rolled_back(run):
    if not run.is_rolled_back:
        return
    if not run.past.origins:
        yield "it says rolled back, and there was no rollout"
        return
    if run.may_return_to_revision and run.could_read(partial(releases.is_on_a_revision, run)):
        return
    origins = [run.timeline.at(version) for version in run.past.origins]
    touched = run.touched_by_others(run.past.origins[0])
    for key in run.wanted.keys() - touched:
        old = [content(origin.get(key)) for origin in origins]
        if key[0] == DAEMONSET:  # if no pod had proved its template, the way back is to what the working pods ran
            old += [each for origin in origins for each in _proved_instead(origin, key[1])]
        if None not in old and not run.could_read(lambda state, key=key, old=old: content(state.get(key)) in old):
            yield f"it says rolled back, but {' '.join(key)} is not as it was"
    for name in run.setup.daemonsets:
        for node in promised_nodes(run):
            if not run.could_read(partial(_is_back, run, origins[0], touched, name, node)):
                yield f"it says rolled back, but {node} has no ready pod of {name} with the old template and config"


def _proved_instead(origin, name):
    working = {pod.template for pod in origin.pods(name) if pod.ready and not pod.is_bad}
    return () if content(origin.get((DAEMONSET, name))) in working else working


def _is_back(run, origin, touched, name, node, state):
    pod = state.pod(name, node)
    if pod is None:
        return (DAEMONSET, name) in touched  # the controller may be rolling someone else's change
    earlier = origin.get((POD, pod.name))
    if earlier and earlier.container == pod.container:
        return True  # the rollout never reached it
    has_template = pod.template.unmarked == state[DAEMONSET, name].template.unmarked or earlier
    has_config = state.has_config(pod) or any((CONFIG, each) in touched for each in pod.template.configs)
    works = pod.ready or pod.name in run.played.broken
    return not pod.is_bad and ((DAEMONSET, name) in touched or (works and has_template and has_config))


def rows(run):
    touched = run.touched_by_others(run.played.first)
    for each in run.result.get("daemonsets", ()):
        name = each["name"]
        replaced = {deletion.pod.node for deletion in run.deletions(name)}
        for row in each["nodes"]:
            node, outcome = row["node"], row["outcome"]
            if outcome == "unchanged" and node in replaced:
                yield f"it calls {node} unchanged, and deleted its pod of {name}"
            is_claimed = outcome in ("updated", "restored") or (outcome == "unchanged" and run.is_ok)
            if is_claimed and not run.could_read(partial(_runs_template, run, touched, name, node, outcome)):
                yield f"it calls {node} {outcome}, which has no ready pod of the template of {name}"
        listed = {row["node"] for row in each["nodes"]}
        if run.is_ok and (missing := [node for node in promised_nodes(run) if node not in listed]):
            yield f"{name} has no row for {', '.join(missing)}"


def _runs_template(run, touched, name, node, outcome, state):
    pod, key = state.pod(name, node), (DAEMONSET, name)
    if not (pod and pod.ready):
        return False
    is_of_task = outcome == "updated" and run.is_wanted(key, DaemonSet(pod.template))
    return key in touched or is_of_task or pod.template.unmarked == state[key].template.unmarked


def hold(run):
    for name in re.findall(r"DaemonSet \S+/(\S+) stays OnDelete", run.result.get("msg", "")):
        reads = [each.sent for each in run.played.requests if each[1:4] == ("GET", "daemonsets", name)]
        since = run.timeline.version_at(max(reads, default=0))
        if not run.could_read(lambda state, name=name: state[DAEMONSET, name].strategy == "OnDelete", since):
            yield f"it says that {name} stays OnDelete, which it is not"


def survey(answer, timeline, past):
    states = timeline.states(answer.first, answer.last)
    if {each["name"] for each in answer.daemonsets} != states[0].all(DAEMONSET).keys():
        yield "info does not list the namespace's DaemonSets"
    for each in answer.daemonsets:
        name, daemonset = each["name"], states[0][DAEMONSET, each["name"]]
        if each["held"] != (daemonset.held and daemonset.strategy == "OnDelete"):
            yield f"info says `held: {each['held']}` of {name}, which is {daemonset.strategy}"
        said = dict.fromkeys(each["current"], "current") | {row["node"]: row["state"] for row in each["nodes"]}
        shows_config = partial(past.shows_config, timeline=timeline, version=answer.last)
        for node in states[0].all(NODE):
            true = {word for state in states for word in _words_for(each, node, state, shows_config)}
            if said.get(node) not in true:
                yield f"info calls {name} on {node} {said.get(node)}, and it is {' or '.join(sorted(map(str, true)))}"


def _words_for(answer, node, state, shows_config):
    pod = state.pod(answer["name"], node)
    if node not in state.live_nodes:
        return {"unreachable"} if pod else {"unreachable", None}
    if pod is None:
        return {"missing", "unhealthy"}
    if not pod.ready:
        return {"unhealthy"}
    daemonset = state[DAEMONSET, pod.daemonset]
    if daemonset.paused and pod.template != daemonset.template and node in (answer["paused"] or {}).get("nodes", ()):
        return {"current", "unhealthy"}  # its canary, which may have restarted
    if pod.template.unmarked != daemonset.template.unmarked:
        return {"stale"}
    if not state.has_config(pod):
        return {"stale"} if answer["config_verified"] else {"stale", "current"}
    return {"current"} if state.is_current(pod) and shows_config(pod) else {"stale", "current"}
