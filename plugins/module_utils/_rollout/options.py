"""The options of a rollout, checked and typed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .._checks import options as checks
from .._checks.check import Check
from .._errors import UpkeepError
from .._kube.objects import Json, Ref, release_ref

SELECTION_SPEC: Json = {
    "namespace": {"type": "str"},
    "name": {"type": "str"},
    "label_selectors": {"type": "list", "elements": "str"},
}
INFO_SPEC: Json = {**SELECTION_SPEC, "release": {"type": "str"}}
CHART_SPEC: Json = {
    "chart_ref": {"type": "str"},
    "chart_version": {"type": "raw"},
    "chart_repo_url": {"type": "str"},
    "values": {"type": "dict"},
    "values_files": {"type": "list", "elements": "path"},
}
ARGUMENT_SPEC: Json = {
    **INFO_SPEC,
    **CHART_SPEC,
    "revision": {"type": "int"},
    "definition": {"type": "raw"},
    "src": {"type": "path"},
    "parameters": {"type": "dict"},
    "state": {"type": "str", "default": "present", "choices": ["present", "restarted", "rolled_back", "absent"]},
    "triggers": {
        "type": "list",
        "elements": "dict",
        "options": {
            "api_version": {"type": "str", "default": "v1"},
            "kind": {"type": "str", "required": True},
            "name": {"type": "str", "required": True},
            "namespace": {"type": "str"},
        },
    },
    "strategy": {"type": "str", "default": "auto", "choices": ["auto", "stage", "recreate"]},
    "nodes": {"type": "list", "elements": "str"},
    "batches": {"type": "list", "elements": "raw", "default": ["100%"]},
    "max_unavailable": {"type": "raw"},
    "topology_key": {"type": "str", "no_log": False},
    "canary_selector": {"type": "str"},
    "pause_after": {"type": "int"},
    "isolate_config": {"type": "bool"},
    "checks": checks.SPEC,
    "drain": {"type": "bool", "default": False},
    "soak": {"type": "float", "default": 2},
    "max_pod_failures": {"type": "int", "default": 2},
    "max_failed_nodes": {"type": "raw", "default": 0},
    "prepull": {"type": "bool", "default": False},
    "on_selector_change": {"type": "str", "default": "fail", "choices": ["fail", "adopt"]},
    "rollback": {"type": "bool", "default": True},
    "wait_timeout": {"type": "int", "default": 300},
}


class Amount(NamedTuple):
    """A number of nodes, or a percentage of them."""

    value: int
    percent: bool = False

    @classmethod
    def parse(cls, given: object, option: str, least: int = 1) -> Amount:
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*(%?)\s*", str(given))
        if not match or int(match[1]) < least or (match[2] and int(match[1]) > 100):
            raise UpkeepError(f"`{option}` takes a whole number from {least} up, or {least}% to 100%, not {given!r}.")
        return cls(int(match[1]), bool(match[2]))

    def rounded_down(self, total: int) -> int:
        return total * self.value // 100 if self.percent else self.value

    def rounded_up(self, total: int) -> int:
        return -(-total * self.value // 100) if self.percent else self.value


ALL = Amount(100, percent=True)


@dataclass(frozen=True)
class Pace:
    """How carefully pods are replaced."""

    batches: tuple[Amount, ...] = (ALL,)
    max_unavailable: Amount | None = None
    topology_key: str | None = None
    soak: float = 2
    max_pod_failures: int = 2
    max_failed_nodes: Amount = Amount(0)  # noqa: RUF009 (immutable)
    wait_timeout: float = 300
    canary_selector: str | None = None

    @property
    def in_batches(self) -> bool:
        return self.batches[0] != ALL or self.topology_key is not None or self.canary_selector is not None


@dataclass(frozen=True)
class Selection:
    """Live DaemonSets, by name or by labels."""

    namespace: str | None = None
    name: str | None = None
    label_selector: str | None = None

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Selection:
        for option in SELECTION_SPEC:
            _refuse_empty(option, params[option])
        selectors = params["label_selectors"]
        return cls(params["namespace"], params["name"], ",".join(selectors) if selectors else None)


@dataclass(frozen=True)
class Options:
    selection: Selection
    state: str
    triggers: tuple[Ref, ...]
    strategy: str
    nodes: frozenset[str] | None
    pace: Pace
    prepull: bool
    adopt: bool
    rollback: bool
    release: Ref | None = None
    revision: int | None = None
    pause_after: int | None = None
    isolate_config: bool = False
    checks: tuple[Check, ...] = ()
    drain: bool = False

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        """`params` have passed ARGUMENT_SPEC. Needs no cluster."""
        selection = Selection.parse(params)
        release = parse_release(params)
        _check_release(params)
        _check_chart(params)
        _check_sources(params)
        _refuse_empty("nodes", params["nodes"])
        if params["nodes"] and params["strategy"] != "auto":
            raise UpkeepError(f"`nodes` cannot be combined with `strategy: {params['strategy']}`.")
        if params["label_selectors"] and params["strategy"] == "recreate":
            raise UpkeepError(
                "`strategy: recreate` needs `name` or a manifest: after a kill, labels cannot find a removed DaemonSet."
            )
        if params["state"] in ("absent", "rolled_back") and (params["nodes"] or params["strategy"] == "stage"):
            raise UpkeepError(
                f"`state: {params['state']}` acts on every node: leave out `nodes` and `strategy: stage`."
            )
        pace, parsed_checks = _pace(params), checks.parse_checks(params["checks"], "`checks`")
        _check_canary(params, pace)
        # The way back never pauses, and no check stands in it.
        goes_forwards = params["state"] in ("present", "restarted")
        return cls(
            selection=selection,
            state=params["state"],
            triggers=tuple(
                Ref(trigger["api_version"], trigger["kind"], trigger["name"], trigger["namespace"])
                for trigger in params["triggers"] or ()
            ),
            strategy=params["strategy"],
            nodes=frozenset(params["nodes"]) if params["nodes"] else None,
            pace=pace if goes_forwards else replace(pace, canary_selector=None),
            prepull=params["prepull"],
            adopt=params["on_selector_change"] == "adopt",
            rollback=params["rollback"],
            release=release,
            revision=params["revision"],
            pause_after=params["pause_after"] if goes_forwards else None,
            isolate_config=bool(release) if params["isolate_config"] is None else params["isolate_config"],
            checks=parsed_checks if goes_forwards else (),
            drain=params["drain"] and params["state"] != "absent",
        )


def parse_release(params: Mapping[str, Any]) -> Ref | None:
    name = params["release"]
    if name is None:
        return None
    if not re.fullmatch(r"(?=.{1,53}\Z)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*", name):
        raise UpkeepError(f"`release` takes 1 to 53 lower-case letters, digits, inner dashes and dots, not {name!r}.")
    if params["namespace"] is None:
        raise UpkeepError("`release` needs `namespace`.")
    if params["name"] or params["label_selectors"]:
        raise UpkeepError("`release` cannot be combined with `name` or `label_selectors`.")
    return release_ref(params["namespace"], name)


def _check_release(params: Mapping[str, Any]) -> None:
    if params["revision"] is not None and not (params["release"] and params["state"] == "rolled_back"):
        raise UpkeepError("`revision` needs `release` and `state: rolled_back`.")
    if params["release"] and params["strategy"] == "recreate":
        raise UpkeepError(
            "`strategy: recreate` cannot be combined with `release`. Use `state: absent`, and install it."
        )


def _check_chart(params: Mapping[str, Any]) -> None:
    for option in ("chart_ref", "chart_version", "chart_repo_url"):
        _refuse_empty(option, params[option])
    given = [option for option in CHART_SPEC if params[option] is not None]
    if given and params["chart_ref"] is None:
        raise UpkeepError(f"`{given[0]}` needs `chart_ref`.")
    if given and params["release"] is None:
        raise UpkeepError("`chart_ref` needs `release`, which is also the release's name in the chart.")
    if not isinstance(params["chart_version"], str | int | None):
        raise UpkeepError("Put `chart_version` in quotes: YAML reads 1.10 as the number 1.1.")


def _pace(params: Mapping[str, Any]) -> Pace:
    for option in ("batches", "canary_selector"):
        _refuse_empty(option, params[option])
    for option, least in (("soak", 0), ("max_pod_failures", 1), ("wait_timeout", 1)):
        if params[option] is None or not params[option] >= least:
            raise UpkeepError(f"`{option}` must be at least {least}, not {params[option]}.")
    limit = params["max_unavailable"]
    return Pace(
        batches=tuple(Amount.parse(size, "batches") for size in params["batches"] or ["100%"]),
        max_unavailable=None if limit is None else Amount.parse(limit, "max_unavailable"),
        topology_key=params["topology_key"] or None,
        soak=params["soak"],
        max_pod_failures=params["max_pod_failures"],
        max_failed_nodes=Amount.parse(params["max_failed_nodes"], "max_failed_nodes", least=0),
        wait_timeout=params["wait_timeout"],
        canary_selector=params["canary_selector"],
    )


def _check_canary(params: Mapping[str, Any], pace: Pace) -> None:
    pause_after, strategy = params["pause_after"], params["strategy"]
    if pause_after is not None and pause_after < 1:
        raise UpkeepError(f"`pause_after` must be at least 1, not {pause_after}. Leave it out to go on.")
    if pause_after and not pace.in_batches and params["state"] in ("present", "restarted"):
        raise UpkeepError(
            "`pause_after` needs `batches`, `canary_selector` or `topology_key`: one batch is every node."
        )
    if pause_after and params["nodes"] and params["state"] == "restarted":
        raise UpkeepError("`pause_after` cannot be combined with a restart of `nodes`, which keeps the template.")
    needs_pods = ("pause_after", "canary_selector", "drain")
    for option in {"stage": needs_pods, "recreate": (*needs_pods, "isolate_config")}.get(strategy, ()):
        if params[option]:
            raise UpkeepError(f"`{option}` cannot be combined with `strategy: {strategy}`.")
    if params["drain"] and pace.max_failed_nodes.value:
        raise UpkeepError(
            "`drain` cannot be combined with `max_failed_nodes`: a failed node must get its old pod back."
        )


def _check_sources(params: Mapping[str, Any]) -> None:
    sources = ("definition", "src", *(("chart_ref",) if params["release"] else ("name", "label_selectors")))
    given = [option for option in sources if params[option] is not None]
    if len(given) > 1 or not (given or (params["release"] and params["state"] != "present")):
        found = f", not {' and '.join(f'`{option}`' for option in given)}" if given else ""
        raise UpkeepError(f"Give one of {', '.join(f'`{each}`' for each in sources[:-1])} and `{sources[-1]}`{found}.")
    if given and params["namespace"] is None and given[0] in SELECTION_SPEC:
        raise UpkeepError(f"`{given[0]}` needs `namespace`.")
    if params["parameters"] and given not in (["definition"], ["src"]):
        raise UpkeepError("`parameters` are for a Template in `definition` or `src`.")


def _refuse_empty(option: str, value: str | list[Any] | None) -> None:
    items = value if isinstance(value, list) else [value]
    if value is not None and (not items or any(item is None or not str(item).strip(" ,") for item in items)):
        raise UpkeepError(f"`{option}` is empty or has an empty entry. That never means all: give a value or omit it.")
