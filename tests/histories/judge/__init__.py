"""Checks promises 1 to 6 against what happened in the cluster. Pure, and shares no code with the collection."""

from . import canaries, releases, restraint, spreading, verdicts
from .evidence import Evidence, Past, Violation

_CHECKS = (
    (1, verdicts.ending),
    (1, verdicts.ok),
    (1, verdicts.rolled_back),
    (1, verdicts.rows),
    (1, verdicts.hold),
    (1, releases.deployment),
    (1, releases.pruning),
    (2, restraint.needless_changes),
    (3, spreading.victims),
    (3, spreading.bad_targets),
    (3, spreading.limit),
    (3, spreading.canary),
    (3, spreading.soak),
    (4, restraint.other_peoples_changes),
    (4, releases.replicas),
    (5, restraint.journal_and_lock),
    (6, restraint.deleted_config),
)
_NOT_FOR_CANARIES = (verdicts.ending, verdicts.rows, releases.pruning, restraint.needless_changes)
_FOR_CANARIES = (
    *(each for each in _CHECKS if each[1] not in _NOT_FOR_CANARIES),
    (1, canaries.ending),
    (1, canaries.ok),
    (1, canaries.paused),
    (2, canaries.needless_changes),
    (2, canaries.unused_copies),
    (3, canaries.contained_config),
)


class Judge:
    """Give it the runs of one history in order."""

    def __init__(self, setup):
        self._setup, self._past = setup, Past()

    def run(self, played, timeline):
        if played.overtaken_at:  # what it did before its suspension has been judged
            self._past.previous = None
            return [Violation(5, text) for text in restraint.interleaving(played, timeline)]
        evidence = Evidence(self._setup, played, timeline, self._past)
        checks = _FOR_CANARIES if self._setup.isolates else _CHECKS
        self._past.begin(evidence)
        found = [Violation(promise, text) for promise, check in checks for text in check(evidence)]
        self._past.end(evidence)
        return found

    def survey(self, survey, timeline):
        return [Violation(1, text) for text in verdicts.survey(survey, timeline, self._past)]
