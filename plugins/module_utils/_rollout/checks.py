"""Makes a task's `checks`."""

from __future__ import annotations

from collections.abc import Iterable

from .._checks import runner
from .._checks.check import Scope, Surroundings
from .._kube.objects import Ref
from .context import Context


def verify(context: Context, workloads: Iterable[Ref]) -> None:
    runner.verify(context.options.checks, _surroundings(context), sorted({ref.namespace or "" for ref in workloads}))


def first_failure(context: Context, subject: str, batch: int | None, scope: Scope) -> runner.Result | None:
    """Also notes for the result what each has found."""
    lead = f"{subject}: batch {batch}, " if batch else f"{subject}: "
    surroundings = _surroundings(context)
    for result in runner.run(context.options.checks, surroundings, scope, lambda line: context.progress(lead + line)):
        context.checks.append(result.record(subject, batch))
        if result.failed:
            return result
        context.progress(f'{lead}check "{result.check.name}" holds')
    return None


def _surroundings(context: Context) -> Surroundings:
    return Surroundings(context.client, context.environment, context.guard, context.reader.secrets.struck_from)
