"""Promises 2, 4, 5 and 6: what a run must leave alone, and what it must store first."""

from ..observations import BYSTANDER, CONFIG, DAEMONSET, OWN, POD, STORED, content, is_stored
from .evidence import values_of

RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"


def needless_changes(run):
    """That pods roll when they must is part of what `ok` claims."""
    played, previous = run.played, run.past.previous
    if played.acts or run.step.state == "restarted":
        return
    if previous and previous.ending == "ok" and not previous.acts and not played.follows_act:
        is_undoing = run.step.state == "rolled_back"
        is_repeat = previous.step.release == run.step.release and (previous.step.state == "rolled_back") == is_undoing
        written = sorted({f"{each.resource}/{each.name}" for each in played.requests if each.wrote})
        if is_repeat and (written or run.result.get("changed")):
            yield f"a second run says changed, or wrote: {', '.join(written)}"
    for name in run.setup.daemonsets if run.step.state == "present" else ():
        replaced = [each.pod.name for each in run.replacements if each.pod.daemonset == name]
        if replaced and run.turned_at > played.last and _needs_nothing(run, name):
            yield f"it restarted {', '.join(replaced)}, which had the task's template and config"


def _needs_nothing(run, name):
    if not run.start.is_healthy(name):
        return False
    keys = [(DAEMONSET, name), *((CONFIG, each) for each in run.start[DAEMONSET, name].template.configs)]
    return all(run.is_wanted(key, run.start[key]) for key in keys) and all(
        run.start.is_current(pod) and run.past.shows_config(pod, run.timeline, run.played.first)
        for pod in run.start.pods(name)
    )


def other_peoples_changes(run):
    """A task may overwrite a field with its own value. Nothing else may replace what someone else set last."""
    for change in (each for each in run.writes if not _is_pruning(run, each)):
        key, before = (change.kind, change.name), run.timeline.before(change)
        after = values_of(change.value) if change.value else {}
        asked = run.wanted.get(key, {}) if run.step.state != "rolled_back" else {}
        for field, value in values_of(before).items() if before else ():
            is_applied = field in asked and after.get(field) == asked[field]
            is_undone = after.get(field) != value and not is_applied and not _is_idle_restart(run, change, field, value)
            if is_undone and _was_set_by_others(run.timeline, change, field):
                yield f"it undid someone else's {field}={value} of {' '.join(key)}"


def _is_pruning(run, change):
    """What a release has dropped goes, whoever has edited it."""
    is_success = run.played.ending != "failed" and (change.kind, change.name) not in run.wanted
    return run.setup.release and change.value is None and (is_success or run.may_return_to_revision)


def _is_idle_restart(run, change, field, value):
    """A `rollout restart` that some working pod has not followed. Keeping it would make a rollback replace that pod."""
    working = [pod for pod in run.timeline.at(change.version).pods(change.name) if pod.ready]
    return field == RESTARTED_AT and any((field, value) not in pod.template.edits for pod in working)


def _was_set_by_others(timeline, change, field):
    def value(obj):
        return obj and values_of(obj).get(field)

    earlier = [each for each in timeline.between(0, change.version - 1, change.kind) if each.name == change.name]
    setters = [each for each in earlier if value(each.value) != value(timeline.before(each))]
    return setters[-1].version in timeline.outside


def journal_and_lock(run):
    def has(state, purpose):
        return any(is_stored(name, purpose) for name in state.all(CONFIG))

    if any(not has(run.timeline.at(each.version), "lock") for each in [*run.writes, *run.deletions()]):
        yield "it changed the cluster without a lock"
    took_lock = any(each.wrote and is_stored(each.name, "lock") for each in run.played.requests)
    if took_lock and run.played.ending in ("ok", "failed") and not run.played.pauses and has(run.end, "lock"):
        yield "it ended, and left its lock"
    if run.writes and not run.past.is_unfinished and run.step.state != "rolled_back":
        names = [each.name for each in run.played.requests if each.wrote]
        earlier = names[: names.index(run.writes[0].name)] if run.writes[0].name in names else names
        if not any(is_stored(name, "journal") for name in earlier) and not _is_pruning(run, run.writes[0]):
            yield f"it changed {run.writes[0].name} before it had written a journal"


def interleaving(played, timeline):
    """For a run that wakes up after another has taken its lock."""
    if played.ending in ("raised", "hung"):
        yield f"the run {played.ending}: {played.result['msg']}"
    deleted = {each.name for each in played.requests if each.wrote and each.resource == "pods"}
    for change in timeline.between(played.overtaken_at, played.last, DAEMONSET, CONFIG, POD):
        before = timeline.before(change)
        if change.kind == POD:
            is_its_own = change.name in deleted and before and not before.terminating
        else:
            is_its_own = change.version not in timeline.outside and content(change.value) != content(before)
        if is_its_own and not change.name.startswith(STORED):
            yield f"it changed {change.kind} {change.name} after another run had taken its lock"


def deleted_config(run):
    """Only a user that was there since before the run's last pod deletion must have been seen."""
    for change in run.timeline.between(run.played.first, run.played.last, CONFIG):
        if change.value is None:
            since = max((each.version for each in run.deletions() if each.version < change.version), default=0)
            states = run.timeline.states(max(since, run.played.first), change.version)
            if users := set.intersection(*(_users(state, change.name) for state in states)):
                yield f"it deleted {change.name}, which is named by {', '.join(sorted(users))}"


def _users(state, config):
    named = {
        f"{kind} {name}": each.template.configs
        for kind in (POD, DAEMONSET, OWN)
        for name, each in state.all(kind).items()
        if not (kind == POD and each.terminating)  # its containers never start again
    }
    named |= {f"{BYSTANDER} {name}": configs for name, configs in state.all(BYSTANDER).items()}
    return {user for user, configs in named.items() if config in configs}
