"""What a task says of one workload of a plan, without writing."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

from ...._text import first_few
from ...context import Context
from ...output.result import Outcome
from ...planning.plan import Plan
from ...planning.workload_plan import WorkloadPlan
from ...verdict.goal import WorkloadGoal

Planned = TypeVar("Planned", bound=WorkloadPlan[Any])


class WorkloadPreview(Generic[Planned]):
    def __init__(self, context: Context, plan: Plan, workload: Planned) -> None:
        self._context, self._plan, self.workload, self.ref = context, plan, workload, workload.ref

    @property
    def goal(self) -> WorkloadGoal:
        """For a run that has nothing to write."""
        raise NotImplementedError

    def announce(self) -> None:
        context, each = self._context, self.workload
        reasons = self._plan.decision(each).reasons
        context.changes.append((each.live, self._plan.after(each)))
        context.outcomes[self.ref] = Outcome(self.ref, list(reasons))
        if not reasons and (unverified := each.unverified()):
            context.warn(
                f"Could not verify that the pods of {self.ref} have the current {first_few(unverified)}, "
                "because there is no earlier record. They are not restarted for that; `state: restarted` makes sure."
            )

    def foretell(self) -> None:
        """The outcome, for check mode."""
        raise NotImplementedError

    def warn_of_outcome(self) -> None:
        raise NotImplementedError
