"""What follows from the observations of one run, and what is remembered of the runs before it."""

from functools import cached_property
from typing import NamedTuple

from ..observations import CONFIG, DAEMONSET, OWN, POD, STORED, Change, Pod, content, original
from ..steps import CONTROLLER, SECRET, is_bad

# A run cannot tell a short pause from a slow answer, so this much of each may count as watched.
UNNOTICED_SECONDS = 2.0


class Violation(NamedTuple):
    promise: int
    text: str

    def __str__(self):
        return f"promise {self.promise}: {self.text}"


class Replacement(NamedTuple):
    """A pod that was deleted from a live node, and the next one there."""

    version: int
    pod: Pod  # as it was until then
    sent: float | None  # when the run asked for it; None if the controller did
    successor: list[Change]

    @property
    def readiness(self):
        """The change that first showed the successor ready."""
        return next((change for change in self.successor if change.value.ready), None)

    @property
    def is_loss(self):
        """Whether a healthy pod gave way to a bad one."""
        started = [change.value for change in self.successor if change.value.container or change.value.is_bad]
        return self.pod.ready and not self.pod.is_bad and bool(started) and started[0].is_bad


class Past:
    def __init__(self):
        self.runs = []
        self.previous = None  # the run before
        self.success = 0  # the version at the end of the last run that ended ok or rolled back
        self.unproved = set()  # the config that others had set then, if it was a rollback: that proves nothing of it
        # The versions that a rollback may go back to. After a kill, it is not known which the journal holds.
        self.origins = []
        self.is_unfinished = False
        self.releases = set()  # those that tasks have asked for
        self.can_undo = False  # whether there is certainly a rollout to undo

    def begin(self, run):
        self.releases |= {run.step.release} if run.step.state != "rolled_back" else set()
        if run.step.state != "rolled_back" and any(each.wrote for each in run.played.requests):
            is_new = run.writes and not self.is_unfinished
            self.origins = [*([] if is_new else self.origins), run.played.first]

    def end(self, run):
        played = self.previous = run.played
        self.runs.append(played)
        if run.is_rolled_back or run.is_ok:
            self.success, self.is_unfinished = played.last, False
            self.unproved = {name for _, name in run.touched_by_others(0)} if run.is_rolled_back else set()
        elif (played.ending != "ok" or run.is_paused) and any(each.wrote for each in played.requests):
            self.is_unfinished = True
        if played.ending == "killed" or run.is_rolled_back or played.acts or run.step.state == "rolled_back":
            self.can_undo = False
        elif run.writes:
            self.can_undo = len(self.origins) == 1 and (self.is_unfinished or not run.setup.release)

    def shows_config(self, pod, timeline, version):
        """Whether the order of writes shows that the pod has the present config: the config, then its template."""
        then = timeline.at(self.success)
        was_proved = (POD, pod.name) in then and then.is_current(then[POD, pod.name])
        written = {change.name: change.version for change in timeline.between(0, version, CONFIG)}
        rewritten = {name for name in written if written[name] > self.success} | self.unproved
        rolls = [
            change.version
            for change in timeline.between(0, version, DAEMONSET)
            if change.name == pod.daemonset and content(change.value) != content(timeline.before(change))
        ]
        born = next(change.version for change in timeline.between(0, version, POD) if change.name == pod.name)
        return all(
            written[name] < rolls[-1] < born or (was_proved and name not in rewritten) for name in pod.template.configs
        )


class Evidence:
    def __init__(self, setup, played, timeline, past):
        self.setup, self.played, self.timeline, self.past = setup, played, timeline, past
        self.step, self.result = played.step, played.result
        self.start, self.end = timeline.at(played.first), timeline.at(played.last)
        self.is_rolled_back = bool(self.result.get("rolled_back"))
        self.is_paused = bool(self.result.get("paused"))
        self.is_ok = played.ending == "ok" and self.step.state != "rolled_back" and not self.is_paused
        # With no rollout to undo, a release goes back by rolling out an old revision.
        self.may_return_to_revision = setup.release and self.step.state == "rolled_back"
        self.limit = self.step.max_unavailable or 1

    @cached_property
    def wanted(self):
        """For each of the task's objects, the values that the release gives it."""
        release = self.step.release
        values = {(CONFIG, release.config): {"MODE": release.mode}}
        values |= {(CONFIG, SECRET): {"TOKEN": release.token}} if self.setup.secret else {}
        for name, image in zip(self.setup.daemonsets, release.images, strict=True):
            values[DAEMONSET, name] = {"image": image, "config": release.config}
        if self.setup.release:
            values[OWN, CONTROLLER] = {"image": release.controller, "config": release.config}
        return values

    @property
    def is_bad_release(self):
        return any(is_bad(value) for values in self.wanted.values() for value in values.values())

    def is_wanted(self, key, value):
        return value is not None and key in self.wanted and self.wanted[key].items() <= values_of(value).items()

    def _edits(self, after, last):
        return [
            change
            for change in self.timeline.between(after, last, DAEMONSET, CONFIG, OWN)
            if not change.name.startswith(STORED) and content(change.value) != content(self.timeline.before(change))
        ]

    @cached_property
    def writes(self):
        """The run's changes to templates and data."""
        edits = self._edits(self.played.first, self.played.last)
        return [
            each for each in edits if each.version not in self.timeline.outside and original(each.name) == each.name
        ]

    def touched_by_others(self, after):
        changes = self.timeline.between(after, self.played.settled, DAEMONSET, CONFIG, OWN)
        return {(change.kind, change.name) for change in changes if change.version in self.timeline.outside}

    @cached_property
    def turned_at(self):
        """Where the run stopped going forwards: it changed an object again or away from the task, or a node again."""
        if self.step.state == "rolled_back":
            return self.played.first
        moves = [(each.version, (each.kind, each.name), each.value) for each in self.writes]
        moves += [(each.version, (each.pod.daemonset, each.pod.node), each.pod) for each in self.deletions()]
        seen = set()
        for version, key, value in sorted(move for move in moves if move[2] or not self.is_ok):  # not pruning
            is_calling_off = isinstance(value, Pod) and self._has_paused_template(value.daemonset, version)
            if key in seen or is_calling_off or not (isinstance(value, Pod) or self.is_wanted(key, value)):
                return version - 0.5
            seen.add(key)
        return float("inf")

    def _has_paused_template(self, name, version):
        before = self.start.get((DAEMONSET, name))
        return before and before.paused and self.timeline.at(version)[DAEMONSET, name].template == before.template

    @cached_property
    def replacements(self):
        requests = self.played.requests
        sent = {
            each.name: each.sent for each in reversed(requests) if each.resource == "pods" and each.method == "DELETE"
        }
        changes, found = self.timeline.between(self.played.first, self.played.settled, POD), []
        for change in changes:
            pod = self.timeline.before(change)
            is_deleted = pod and not pod.terminating and (change.value is None or change.value.terminating)
            if is_deleted and pod.node in self.timeline.at(change.version).live_nodes:
                later = [
                    each
                    for each in changes
                    if each.version > change.version and each.value and not each.value.terminating
                    if (each.value.daemonset, each.value.node) == (pod.daemonset, pod.node)
                ]
                successor = [each for each in later if each.name == later[0].name]
                found.append(Replacement(change.version, pod, sent.get(pod.name), successor))
        return found

    def deletions(self, daemonset=None):
        """The replacements that the run itself began."""
        return [each for each in self.replacements if each.sent and daemonset in (None, each.pod.daemonset)]

    def stayed_alive(self, node, since):
        return all(node in state.live_nodes for state in self.timeline.states(since, self.played.last))

    def after_watching(self, since, seconds):
        """The earliest time at which the run can have watched for so long."""
        until = since + seconds
        for began, ended in sorted(self.played.pauses):
            blind_from = max(since, began + UNNOTICED_SECONDS)
            if blind_from < min(until, ended):
                until += ended - blind_from
        return until

    @cached_property
    def awaited(self):
        """The changes that showed the run's new pods ready, on nodes that stayed."""
        lasting = [each for each in self.deletions() if self.stayed_alive(each.pod.node, each.version)]
        return [each.readiness for each in lasting if each.readiness and each.readiness.version <= self.played.last]

    @cached_property
    def soaked_at(self):
        starts = [change.value.container.started for change in self.awaited]
        return self.after_watching(max(starts), self.step.soak) if starts else self.played.began

    @cached_property
    def verdict_from(self):
        """A read made at the end comes after the run's last change, and a success after its last pod and soak."""
        versions = [self.played.first, *(each.version for each in [*self.writes, *self.deletions()])]
        if self.is_ok or self.is_rolled_back:
            versions += [change.version for change in self.awaited]
        if self.is_ok:
            versions.append(self.timeline.version_at(self.soaked_at))
        return min(max(versions), self.played.last)

    def could_read(self, claim, since=0):
        """Whether `claim` held in any state that the run's last read can have seen. Later acts cannot falsify it."""
        return any(map(claim, self.timeline.states(max(since, self.verdict_from), self.played.last)))


def values_of(value):
    """The fields of a DaemonSet or of config that a release or a colleague sets."""
    held = content(value)
    return (
        held
        if isinstance(held, dict)
        else {"image": held.image, "config": original(held.configs[0]), **dict(held.edits)}
    )
