"""Shares upkeep_kubeadm_args between `kubeadm upgrade apply` and `node`, by what kubeadm says that each takes."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence

from ...module_utils._errors import UpkeepError
from .._host.shell import Command

SUBCOMMANDS = ("apply", "node")
SKIP = "--skip-phases"


def flags_of(arguments: Sequence[str]) -> list[list[str]]:
    """Each flag with its value. Each phase to skip is a flag of its own, as the subcommands' phases differ."""
    flags: list[list[str]] = []
    for word in arguments:
        if word.startswith("-") or not flags:
            flags.append([word])
        else:
            flags[-1].append(word)
    for flag in flags:
        # The first two would spoil the question that kubeadm_flags.sh asks.
        if re.match(r"--help|-[a-z]*h[a-z]*(=|$)|--$|[^-]|$", flag[0]) or len(flag) > 1 + ("=" not in flag[0]):
            raise UpkeepError(f"upkeep_kubeadm_args has `{shlex.join(flag)}`, which is no flag for an upgrade.")
    return [each for flag in flags for each in [[f"{SKIP}={phase}"] for phase in _skipped(flag)] or [flag]]


def question(flags: Sequence[Sequence[str]], kubeadm: str = "kubeadm") -> Command:
    words = [word for flag in flags for word in (str(len(flag)), *flag)]
    return Command([kubeadm, *words], "node_upgrade/kubeadm_flags.sh", shown="kubeadm upgrade --help")


def for_subcommand(subcommand: str, flags: Sequence[list[str]], answer: Mapping[str, str]) -> list[str]:
    """`answer` is what kubeadm_flags.sh printed. A flag that neither subcommand takes is an error."""
    taken: list[str] = []
    for number, flag in enumerate(flags):
        refusals = {each: _refusal(flag, each, number, answer) for each in SUBCOMMANDS}
        if all(refusals.values()):
            said = min(refusals.values(), key=lambda refusal: "unknown" in refusal)
            raise UpkeepError(
                f"upkeep_kubeadm_args has `{shlex.join(flag)}`, which neither `kubeadm upgrade apply` "
                f"nor `kubeadm upgrade node` takes ({said}). Correct it."
            )
        taken += [] if refusals[subcommand] else flag
    return taken


def kubelet_phases_only(answer: Mapping[str, str]) -> list[str]:
    """With these, `kubeadm upgrade node` leaves a master's control plane and the addons alone."""
    return [f"{SKIP}={phase}" for phase in ("control-plane", "addon") if phase in _phases(answer["help node"])]


def _skipped(flag: Sequence[str]) -> list[str]:
    name, _, value = "=".join(flag).partition("=")
    return list(filter(None, value.split(","))) if name == SKIP else []


def _refusal(flag: Sequence[str], subcommand: str, number: int, answer: Mapping[str, str]) -> str:
    if (said := answer.get(f"refused {subcommand} {number}")) is not None:
        return said.strip().partition("\n")[0].removeprefix("error: ") or "no reason given"
    # kubeadm looks at the names of phases only when it runs them.
    unknown = set(_skipped(flag)) - _phases(answer[f"help {subcommand}"])
    return "there is no such phase" if unknown else ""


def _phases(help_text: str) -> set[str]:
    phases, parent = set(), ""
    for name in re.findall(r"(?m)^ *(\S+)  ", "".join(help_text.split("```")[1:2])):
        if name.startswith("/"):
            phases |= {parent + name, f"{parent}/all"}
        else:
            phases.add(parent := name)
    return phases
