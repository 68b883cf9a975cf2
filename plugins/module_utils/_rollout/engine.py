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
from .planning.resolve import resolve
from .states.absent import absent
from .states.present import present
from .states.rolled_back import rolled_back


def roll_out(
    params: Mapping[str, Any],
    documents: Sequence[Document],
    environment: Mapping[str, str],
    *,
    check_mode: bool,
    show_diff: bool,
    warn: Callable[[str], None],
    progress: Callable[[str], None] = lambda line: None,
    is_abandoned: Callable[[], bool] = lambda: False,
) -> Json:
    """Returns the task's result, or raises UpkeepError with the same fields."""

    def guard() -> None:
        if is_abandoned():
            raise StoppedError("ansible-playbook has ended. The next run finishes or undoes this rollout.")

    options, client, warnings = Options.parse(params), Client(params, environment), dict[str, None]()
    context = Context(client, options, check_mode, lambda text: warnings.update({text: None}), progress, [guard])
    client.transport.on_warning = lambda text: context.warn(f"The API server warns: {text}")
    client.transport.patience = max(client.transport.patience, options.pace.wait_timeout)
    try:
        return _result(context, show_diff, {"rolled_back": _run(context, documents)})
    except UpkeepError as error:
        message = context.reader.secrets.fit_to_show(error.message)
        raise UpkeepError(message, **_result(context, show_diff, {"rolled_back": False, **error.fields})) from None
    finally:
        for text in warnings:
            warn(context.reader.secrets.fit_to_show(text))


def _run(context: Context, documents: Sequence[Document]) -> bool:
    resolved = resolve(context, documents)
    if context.options.state == "rolled_back":
        return rolled_back(context, resolved)
    if context.options.state != "absent":
        present(context, resolved)
    elif resolved or not documents:
        absent(context, resolved)
    return False


def _result(context: Context, show_diff: bool, fields: Json) -> Json:
    for outcome in context.outcomes.values():
        for row in outcome.rows:
            if "reason" in row:
                row["reason"] = context.reader.secrets.fit_to_show(row["reason"])
    result = {
        "changed": context.changed,
        "daemonsets": [outcome.result() for outcome in context.outcomes.values()],
        "kept": [str(ref) for ref in context.kept],
        **fields,
    }
    if show_diff:
        result["diff"] = diff.of_objects(context.changes) + diff.of_pods(context.outcomes.values())
    return result
