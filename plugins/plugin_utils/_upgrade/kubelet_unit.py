"""The command with which systemd will next start a host's kubelet, from what kubelet_unit.sh printed."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from .command_line import Flag, read_flags
from .host import KUBELET_PROGRAM, named

RUNNING = "the running kubelet's command line"
ASSIGNMENT = re.compile(
    r"""^[ \t]*(\w+)[ \t]*=[ \t]*((?:"(?:\\.|[^"\\])*"[ \t]*|'[^']*'[ \t]*)*)((?:\\.|[^\n\\])*)""", re.M | re.S
)
QUOTED = re.compile(r""""((?:\\.|[^"\\])*)"|'([^']*)'""", re.S)


@dataclass
class KubeletUnit:
    program: str
    flags: list[Flag]
    files: list[str]  # the unit, its drop-ins and its environment files

    def value(self, name: str) -> str:
        return next((flag.value for flag in reversed(self.flags) if flag.name == name), "")


def read_unit(found: Mapping[str, str]) -> KubeletUnit:
    units = _in_order(named(found, "unit"))
    environment_files = {
        path: text
        for pattern, _ in _directives(units, "EnvironmentFile")
        for path, text in named(found, "environment").items()
        if fnmatchcase(path, pattern.lstrip("-"))
    }
    variables = {
        word.partition("=")[0]: (word.partition("=")[2], path)
        for line, path in _directives(units, "Environment")
        for word in _split(line)
    }
    for path, text in environment_files.items():
        variables |= {name: (value, path) for name, value in _assignments(text)}
    words = [word for line, path in _directives(units, "ExecStart")[-1:] for word in _expand(line, path, variables)]
    flags = read_flags(words)
    started = words[0][0].lstrip("-@+!:") if words else ""
    running = found.get("running program", "").strip().removesuffix(" (deleted)")
    if not _is_kubelet(started):
        # A wrapper starts it. What that adds is known only from the process.
        known = {flag.name for flag in flags}
        process = read_flags((word, RUNNING) for word in found.get("running command", "").splitlines())
        flags += [flag for flag in process if flag.name not in known]
    programs = (started, running, found.get("program on path", "").strip(), KUBELET_PROGRAM)
    program = next(path for path in programs if _is_kubelet(path) and path.startswith("/"))
    return KubeletUnit(program, flags, [*units, *environment_files])


def _is_kubelet(path: str) -> bool:
    return PurePosixPath(path).name == "kubelet"


def _in_order(units: Mapping[str, str]) -> dict[str, str]:
    """The unit, then its drop-ins by name. Of two with one name, that in /etc or else /run counts."""
    by_rank = sorted(units, key=lambda path: (path.startswith("/etc/"), path.startswith("/run/")))
    by_name = {(path.endswith(".conf"), PurePosixPath(path).name): path for path in by_rank}
    return {path: units[path] for _, path in sorted(by_name.items())}


def _directives(units: Mapping[str, str], name: str) -> list[tuple[str, str]]:
    """The values in force, each with its file. An empty one discards those before it."""
    values: list[tuple[str, str]] = []
    for path, text in units.items():
        for line in re.sub(r"\\\n", " ", _without_comments(text)).splitlines():
            key, _, value = (part.strip() for part in line.partition("="))
            if key == name:
                values = [*values, (value, path)] if value else []
    return values


def _without_comments(text: str) -> str:
    return re.sub(r"(?m)^[ \t]*[#;].*\n?", "", text.removeprefix("\ufeff").replace("\r\n", "\n"))


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    for name, quoted, rest in ASSIGNMENT.findall(_without_comments(text)):
        value = "".join(double + single for double, single in QUOTED.findall(quoted)) + rest
        yield name, value.replace("\\\n", "").replace('\\"', '"')


def _expand(line: str, path: str, variables: Mapping[str, tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for word in _split(line):
        if re.fullmatch(r"\$\w+", word):
            value, source = variables.get(word[1:], ("", path))
            yield from ((each, source) for each in _split(value))
        else:
            sources = [variables[name][1] for name in re.findall(r"\$\{(\w+)\}", word) if name in variables]
            expanded = re.sub(r"\$\{(\w+)\}", lambda match: variables.get(match[1], ("", ""))[0], word)
            yield expanded, sources[0] if sources and word.startswith("$") else path


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:  # systemd forgives a quote that is never closed
        return text.split()
