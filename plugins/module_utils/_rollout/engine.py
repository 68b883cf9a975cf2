"""The entry point that the module and its action plugin share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._errors import UpkeepError
from .._kube.client import Client
from .._kube.objects import Json
from .._manifest.documents import Document
from .context import Context, StoppedError
from .options import Options
from .output import diff
from .output.task_output import TaskOutput
from .planning.resolve import resolve
from .states.absent import absent
from .states.present import present
from .states.release_absent import release_absent
from .states.release_rolled_back import release_rolled_back
from .states.rolled_back import rolled_back
from .workloads.daemonset import spec as ds


def roll_out(
    params: Mapping[str, Any],
    documents: Sequence[Document],
    environment: Mapping[str, str],
    *,
    check_mode: bool,
    show_diff: bool,
    warn: Callable[[str], None],
    progress: Callable[[str], None] | None = None,
    is_abandoned: Callable[[], bool] = lambda: False,
) -> Json:
    """Returns the task's result, or raises UpkeepError with the same fields."""

    def guard() -> None:
        if is_abandoned():
            raise StoppedError("ansible-playbook has ended. The next run finishes or undoes this rollout.")

    options, client, output = Options.parse(params), Client(params, environment), TaskOutput(warn, progress)
    introduced = False

    def tell(line: str) -> None:
        """Asking who we are costs a request, which a task that shows no progress does not make."""
        nonlocal introduced
        if progress and not introduced:
            introduced = True
            output.progress(f"Acting on {client.identity}")
        output.progress(line)

    context = Context(client, options, check_mode, output.warn, tell, [guard], environment=environment)
    context.reader.secrets = output.secrets
    client.transport.on_warning = lambda text: context.warn(f"The API server warns: {text}")
    client.transport.patience = max(client.transport.patience, options.pace.wait_timeout)

    def work() -> Json:
        try:
            return _result(context, show_diff, {"rolled_back": _run(context, documents)})
        except UpkeepError as error:
            context.paused = False
            error.fields = _result(context, show_diff, {"rolled_back": False, **error.fields})
            raise

    return output.result_of(work)


def _run(context: Context, documents: Sequence[Document]) -> bool:
    state, release = context.options.state, context.options.release
    if release and state == "rolled_back":
        return release_rolled_back(context, release)
    resolved = resolve(context, documents)
    if state == "rolled_back":
        return rolled_back(context, resolved)
    if state != "absent":
        present(context, resolved)
    elif release:
        release_absent(context, release, resolved)
    elif resolved or not documents:
        absent(context, resolved)
    return False


def _result(context: Context, show_diff: bool, fields: Json) -> Json:
    result = {
        "changed": context.changed,
        "daemonsets": [each.result() for ref, each in context.outcomes.items() if ref.kind == ds.KIND],
        "kept": [str(ref) for ref in context.kept],
        "paused": context.paused,
        **fields,
    }
    if context.options.checks:
        result["checks"] = context.checks
    if context.options.release:
        result["workloads"] = [outcome.as_workload() for outcome in context.outcomes.values()]
        result.update(pruned=[str(ref) for ref in context.pruned], revision=context.revision)
    if show_diff:
        result["diff"] = diff.of_objects(context.changes) + diff.of_pods(context.outcomes.values())
    return result
