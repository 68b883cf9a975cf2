"""Plans a release: its objects, its hooks, and what it prunes."""

from __future__ import annotations

from collections.abc import Sequence

from ..._errors import UpkeepError
from ..._kube.apply import comparable
from ..._kube.objects import Json, Ref, dig
from ..._manifest import hooks
from ..._manifest.documents import Document
from ..._pods.references import pull_secrets
from ..context import Context
from ..journal import origin
from ..release import marks
from ..workloads import pod_template
from ..workloads.fingerprint import uses
from ..workloads.kinds import is_replicated, kind_of
from ..workloads.replicated.job import Job
from . import pruning
from .claims import Claims
from .daemonsets import plan_daemonset
from .isolation import plan_copies
from .plan import Plan
from .release_plan import Pruning, ReleasePlan
from .replicated import plan_replicated
from .resolve import blamed_on
from .revisions import choose_objects, read_release
from .steps import Step, plan_step, predict_anew


def plan_release(context: Context, plan: Plan, ref: Ref, documents: Sequence[Document]) -> None:
    release = plan.release = read_release(context, ref)
    marked = [Document(source, marks.marked(body, ref)) for source, body in choose_objects(context, release, documents)]
    claims = Claims(context, ref)
    lasting = [each for each in marked if not hooks.is_run(each.body)]
    for source, body in sorted(lasting, key=lambda each: kind_of(Ref.of(each.body)) is not None):
        with blamed_on(source):
            _plan_object(context, plan, release, claims, body)
    plan_copies(context, plan)
    _choose_phase(context, plan, release)
    phases = [f"{when}-{release.phase}" for when in (["post"] if release.is_paused_here else ["pre", "post"])]
    for source, body in sorted(marked, key=lambda each: hooks.order(each.body)):
        if hooks.runs_in(body, *phases):
            with blamed_on(source):
                plan.hooks.append(_plan_hook(context, claims, body))
    release.pruning = _plan_pruning(context, plan, release)


def runs_to_end(ref: Ref) -> bool:
    return (ref.api_version, ref.kind) in ((Job.api_version, Job.kind), ("v1", "Pod"))


def _plan_object(context: Context, plan: Plan, release: ReleasePlan, claims: Claims, body: Json) -> None:
    ref = Ref.of(body)
    manifest = None if ref in release.untouched else body
    if manifest is None and (runs_to_end(ref) or not kind_of(ref)):
        return
    live = context.reader.get(ref)
    claims.check(live)
    if not (manifest or live):
        raise UpkeepError(f"{ref} of {release.ref} is gone. Roll out the release's manifests to make it again.")
    if not kind_of(ref):
        plan.steps.append(plan_step(context, body, live))
    elif not is_replicated(ref):
        plan.daemonsets.append(plan_daemonset(context, plan, manifest, live))
    elif workload := plan_replicated(context, plan, release, manifest, live):
        plan.replicated.append(workload)
    else:
        release.expired.append(ref)


def _choose_phase(context: Context, plan: Plan, release: ReleasePlan) -> None:
    if pending := release.pending:
        lives = {ref: context.reader.get(ref) for ref in pending.entries}
        is_healthy = all(each.snapshot.is_healthy for each in plan.workloads)
        release.is_continued = origin.is_release_continued(
            pending, lives, is_healthy=is_healthy, has_checks=bool(plan.options.checks)
        )
    earlier = release.attempt if release.is_continued else None
    found = [each.previous for each in plan.workloads] or [
        step.live for step in plan.steps if not marks.is_shared(step.ref)
    ]
    release.is_install = earlier.is_install if earlier else not (release.history.number or any(found))
    if not release.is_revision or release.returns_to:
        return
    if release.attempt and release.pending and release.attempt.hooks:  # they may not all have run
        release.phase = release.attempt.hooks
    elif release.is_install:
        release.phase = "install"
    elif release.history.number or _changes_content(plan):
        release.phase = "upgrade"


def _changes_content(plan: Plan) -> bool:
    """Taking a release over as it is changes only labels and annotations."""
    pairs = [(step.live, step.after) for step in plan.steps]
    pairs += [(each.live, plan.after(each)) for each in plan.workloads]
    return any(
        live is None or {**comparable(live), "metadata": None} != {**comparable(after), "metadata": None}
        for live, after in pairs
    )


def _plan_hook(context: Context, claims: Claims, body: Json) -> Step:
    live = context.reader.get(Ref.of(body))
    claims.check(live)
    return (
        Step(body, live, predict_anew(context, body)) if runs_to_end(Ref.of(body)) else plan_step(context, body, live)
    )


def _plan_pruning(context: Context, plan: Plan, release: ReleasePlan) -> Pruning:
    """An object may have moved to another API group, and be the same."""
    lives = [*(step.live for step in [*plan.steps, *plan.hooks]), *(each.live for each in plan.workloads)]
    staying = {dig(live, "metadata", "uid") for live in lives}
    dropped = [live for live in pruning.existing(context, release.dropped) if live["metadata"]["uid"] not in staying]
    rolled = [each for each in plan.workloads if plan.decision(each).reasons and not each.keeps_old_pods(plan.options)]
    replaced = [*(each.live for each in rolled), *(step.live for step in plan.hooks if runs_to_end(step.ref))]
    named = {use.ref for each in plan.workloads for use in uses(each.predicted)}
    named.update(
        ref
        for each in plan.workloads
        for ref in pull_secrets(pod_template.pod_spec(each.predicted), each.ref.namespace)
    )
    rolling = [live["metadata"]["uid"] for live in replaced if live]
    return pruning.plan_pruning(context, release.ref, dropped, rolling=rolling, named=named)
