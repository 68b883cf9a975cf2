"""Picks the lines of a kubelet's journal that say why it does not work."""

from __future__ import annotations

import re

LINES, WIDTH = 6, 400
NONE, ERROR, PRINTED, UNIT_FAILED, ENDED = range(5)  # a line's weight
KLOG = re.compile(r"([IWEF])\d{4} [\d:.]+ +\d+ \S+\] (.*)")
FATAL = re.compile(r"command failed|Failed to start ContainerManager|^panic:|^fatal error:")
SYSTEMD = re.compile(r"(Start(ed|ing)|Stopp(ed|ing)) |\S+\.service: ")
UNIT_FAILURE = re.compile(r"exited, code=|Failed (at step|to )")
NOISE = re.compile(r"Flag --\S+ has been deprecated|\s|$")


def telling_lines(journal: str) -> list[str]:
    """Each message once, as a failing kubelet starts over and over. The gravest are kept, and of those the latest."""
    messages: dict[str, tuple[int, int, str]] = {}
    for number, line in enumerate(journal.splitlines()):
        if weight := _weight(line):
            logged = KLOG.match(line)
            message = logged[2] if logged else line
            messages[re.sub(r"\d+", "", message)] = (weight, number, message)
    kept = sorted(messages.values())[-LINES:]
    if kept and kept[-1][0] == ENDED:  # every start logs some errors that do no harm
        kept = [each for each in kept if each[0] != ERROR]
    return [_shorten(message) for _, _, message in sorted(kept, key=lambda each: each[1])]


def _weight(line: str) -> int:
    if FATAL.search(line):
        return ENDED
    if line.startswith('{"ts":'):
        return ERROR if '"err":' in line else NONE
    if logged := KLOG.match(line):
        return {"F": ENDED, "E": ERROR}.get(logged[1], NONE)
    if SYSTEMD.match(line):
        return UNIT_FAILED if UNIT_FAILURE.search(line) else NONE
    return NONE if NOISE.match(line) else PRINTED


def _shorten(message: str) -> str:
    """Go's errors end with their cause."""
    half = WIDTH // 2
    return message if len(message) <= WIDTH else f"{message[:half]} [...] {message[-half:]}"
