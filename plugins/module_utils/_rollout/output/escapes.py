"""Undoes the escapes of loggers, URLs, HTML and shells, and remembers where each byte came from. Pure."""

from __future__ import annotations

import base64
import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from operator import itemgetter

Span = tuple[int, int]

# A run goes on after a line that is as long as those that `base64` and PEM wrap.
BASE64_RUN = re.compile(rb"(?=[\w+/-]{6})(?:[\w+/-]{60,}\s{1,2})*[\w+/-]+={0,2}")

_BACKSLASH = re.compile(
    rb"""\\(?: u(?P<pair>[dD][89abAB]\H{2}\\u[dD][c-fC-F]\H{2})
             | (?:u\{|u|U)(?P<character>(?<=\{)\H{1,6}\}|(?<=u)\H{4}|(?<=U)\H{8})
             | x(?P<hex>\H{2}) | (?P<octal>[0-3][0-7]{2}) | (?P<other>.))""".replace(rb"\H", b"[0-9a-fA-F]"),
    re.VERBOSE | re.DOTALL,
)
_CONTROLS = dict(zip(b"0abeEfnrtv", b"\0\a\b\x1b\x1b\f\n\r\t\v", strict=True))


class Unescaped:
    def __init__(self, source: bytes, pattern: re.Pattern[bytes], meaning: Callable[[re.Match[bytes]], bytes]) -> None:
        data, done = bytearray(), 0
        self._escapes = [(0, 0, 0, 0)]  # the span of each in `data`, and in the source
        for match in pattern.finditer(source):
            data += source[done : match.start()]
            start, done = len(data), match.end()
            data += meaning(match)
            self._escapes.append((start, len(data), *match.span()))
        self.data = bytes(data + source[done:])

    def in_source(self, span: Span) -> Span:
        return self._origin(span[0])[0], self._origin(span[1] - 1)[1]

    def _origin(self, index: int) -> Span:
        _, end, source_start, source_end = self._escapes[bisect_right(self._escapes, index, key=itemgetter(0)) - 1]
        return (source_start, source_end) if index < end else (source_end + index - end, source_end + index - end + 1)


def _after_backslash(match: re.Match[bytes]) -> bytes:
    if match["pair"]:
        return bytes.fromhex(match["pair"].replace(b"\\u", b"").decode()).decode("utf-16-be").encode()
    if match["character"]:
        return chr(min(int(match["character"].rstrip(b"}"), 16), 0x10FFFF)).encode(errors="replace")
    if match["other"]:
        return bytes([_CONTROLS.get(match["other"][0], match["other"][0])])
    return bytes([int(match["hex"], 16) if match["hex"] else int(match["octal"], 8)])


def _after_backslash_in_python(match: re.Match[bytes]) -> bytes:
    """In the repr of a Python string, two hex digits are a character and not a byte."""
    return chr(int(match["hex"], 16)).encode() if match["hex"] else _after_backslash(match)


# Each notation: what shows that it is in use, its escapes, and their meaning.
_NOTATIONS: list[tuple[re.Pattern[bytes], re.Pattern[bytes], Callable[[re.Match[bytes]], bytes]]] = [
    (_BACKSLASH, _BACKSLASH, _after_backslash),
    (re.compile(rb"\\x[89a-fA-F]"), _BACKSLASH, _after_backslash_in_python),
    (_PERCENT := re.compile(rb"%([0-9a-fA-F]{2})"), _PERCENT, lambda match: bytes([int(match[1], 16)])),
    (_ENTITY := re.compile(rb"&#?\w{2,10};"), _ENTITY, lambda match: html.unescape(match[0].decode()).encode()),
    (_QUOTE := re.compile(rb"""'\\''|'"'"'|''"""), _QUOTE, lambda match: b"'"),
    (_DOUBLED := re.compile(rb'""'), _DOUBLED, lambda match: b'"'),
]


def unescapings(data: bytes) -> Iterator[Unescaped]:
    """One notation at a time, as a value may hold what looks like an escape of another."""
    return (Unescaped(data, pattern, meaning) for sign, pattern, meaning in _NOTATIONS if sign.search(data))


def from_base64(run: bytes) -> bytes:
    """Of either alphabet, and cut off anywhere."""
    digits = b"".join(run.split()).rstrip(b"=")
    return base64.urlsafe_b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==")
