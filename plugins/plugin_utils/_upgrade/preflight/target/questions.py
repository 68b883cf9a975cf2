"""Puts settings to a program in ways that cannot start it, and finds each one that it refuses."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .....module_utils._maintenance.pods import few
from ..findings import Finding, Unanswered
from .settings import GATES, LISTS, Setting, arguments_of

NOWHERE = "/dev/null/upkeep"  # no file can be here
UNKNOWN, LOCKED, REFUSED = "does not know", "has locked", "refuses"
# How a program names what it stopped at. Its own words are never shown, as they can quote a value.
COMPLAINTS = (
    (UNKNOWN, r"unrecognized feature gate: (\w+)"),
    (LOCKED, r"cannot set feature gate (\w+) to"),
    (REFUSED, r"(\w+) is enabled, but depends on"),
    (UNKNOWN, r"(?:unknown flag|flag provided but not defined): (-[\w.-]+)"),
    (UNKNOWN, r"unknown shorthand flag: '.' in (-[\w.-]+)"),
    (REFUSED, r'invalid argument .* for \\?"(?:-\w, )?(--[\w.-]+)\\?" flag'),
    (REFUSED, r"invalid (?:boolean )?value .* for (?:flag )?(-[\w.-]+):"),
    (REFUSED, r"flag needs an argument: (-[\w.-]+)"),
    (REFUSED, r"failed to validate kubelet flags: .*?(--[\w-]+)"),
    (REFUSED, r"(?:failed to verify|error verifying) flags.*?(--[\w-]+)"),
    (UNKNOWN, r'plugin \\?"([\w-]+)\\?" is unknown'),
    (UNKNOWN, r'"([\w-]+)\\?" is not in the list of known controllers'),
)


class Answer(NamedTuple):
    status: int
    text: str


class Question(NamedTuple):
    ending: tuple[str, ...]  # the arguments that keep the program from starting
    accepted: str = ""  # what it says once it is past the settings, if it then fails
    only: tuple[str, ...] = ()  # the flags to give it, if not all


PARSE = Question(("--version",))
# --version ends a program before it validates. So the second question lets it go on, to something that it lacks.
QUESTIONS = {
    "kubelet": [Question((f"--config={NOWHERE}",), accepted=NOWHERE)],
    "kube-apiserver": [
        PARSE,
        Question(
            ("--advertise-address=127.0.0.1", f"--tls-cert-file={NOWHERE}", f"--tls-private-key-file={NOWHERE}"),
            accepted="--etcd-servers must be specified",
            only=("--enable-admission-plugins", "--disable-admission-plugins"),
        ),
    ],
    "kube-controller-manager": [
        PARSE,
        Question(("--secure-port=0", f"--kubeconfig={NOWHERE}"), accepted=NOWHERE, only=("--controllers",)),
    ],
    "kube-scheduler": [PARSE],
    "etcd": [PARSE, Question((f"--data-dir={NOWHERE}",), accepted=NOWHERE)],
}
Run = Callable[[Sequence[str]], Answer]


class Refusal(NamedTuple):
    reason: str
    settings: list[Setting]  # one setting, for each place that has it


def refusals(program: str, settings: Sequence[Setting], run: Run) -> Iterator[Refusal]:
    """A program names only the first, so it is asked again without that."""
    left = [setting for setting in settings if "$(" not in str(setting.value)]  # only the kubelet can fill that in
    for question in QUESTIONS[program]:
        while asked := [each for each in left if not question.only or each.flag in question.only]:
            answer = run([*arguments_of(asked), *question.ending])
            if refusal := _refusal(answer, asked):
                yield refusal
                left = [setting for setting in left if setting not in refusal.settings]
            elif question.accepted in answer.text if question.accepted else answer.status == 0:
                break
            else:
                raise Unanswered(f"it ended with status {answer.status}: {_without_values(answer.text, asked)}")


def finding(program: str, version: str, refusal: Refusal, *, blocks: bool = True) -> Finding:
    sources = few(setting.source for setting in refusal.settings)
    fix = "Correct or remove it" if refusal.reason == REFUSED else "Remove it"
    message = f"{program} {version} {refusal.reason} {refusal.settings[0].title}. {fix} in {sources}."
    return Finding("removed_settings", message, blocks=blocks)


def _refusal(answer: Answer, settings: Sequence[Setting]) -> Refusal | None:
    for reason, pattern in COMPLAINTS if answer.status else ():
        for name in re.findall(pattern, answer.text):
            named = [each for each in settings if _plain(each.name) == _plain(name)]
            # The whole flag is refused, which is one complaint for each entry of its list.
            whole = [each for each in settings if each.flag in LISTS and _plain(each.flag) == _plain(name)]
            if named := named or [each for each in whole if each.name == whole[0].name]:
                in_force = [each for each in named if each.value == named[-1].value]
                return Refusal(reason, in_force if reason == LOCKED and named[0].flag == GATES else named)
    return None


def _plain(name: str) -> str:
    return name.lstrip("-").replace("_", "-")


def _without_values(text: str, settings: Sequence[Setting]) -> str:
    lines = text.strip().splitlines() or ["no output"]
    line = next((each for each in reversed(lines) if re.search(r"(?i)error|failed", each)), lines[-1])
    pieces = {piece for each in settings for piece in re.split(r"\W+", each.value or "") if len(piece) > 2}
    return re.sub(r"\w+", lambda word: "***" if word[0] in pieces else word[0], line)[:300]
