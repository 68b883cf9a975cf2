"""What a task says of one Deployment, StatefulSet or Job of a plan, without writing."""

from __future__ import annotations

from ...planning.workload_plan import ReplicatedPlan
from ...verdict.goal import ReplicatedGoal
from ...verdict.replicated import ReplicatedVerdict
from ..common.preview import WorkloadPreview


class Preview(WorkloadPreview[ReplicatedPlan]):
    @property
    def goal(self) -> ReplicatedGoal:
        return ReplicatedGoal(self.workload.staged)

    def foretell(self) -> None:
        context, each = self._context, self.workload
        result, snapshot, kind = context.outcomes[self.ref], each.snapshot, each.kind
        ReplicatedVerdict(self.ref, snapshot, self.goal).fill(result)
        if result.reasons or not each.live:
            leaving = kind.pods_to_replace(snapshot.as_if(each.predicted), staged=each.staged)
        else:
            leaving = [*kind.pods_to_replace(snapshot, staged=each.staged), *each.exposed(snapshot)]
        result.pods = [pod.name for pod in leaving]
        if result.reasons and len(leaving) < len(snapshot.running) and not kind.runs_to_end:
            result.state, result.reason = "stale", "its update strategy would leave old pods"
        elif leaving or result.reasons or each.spec_changes(self._plan.after(each)):
            result.state, result.reason, context.changed = "updated", None, True
        self.warn_of_outcome()

    def warn_of_outcome(self) -> None:
        result = self._context.outcomes[self.ref]
        if result.state == "stale":
            self._context.warn(f"{self.ref} does not run what the task declares: {result.reason}.")
        elif result.state == "skipped":
            self._context.warn(f"{self.ref} is not ready: {result.reason}.")
