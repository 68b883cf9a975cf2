"""Finds any of many values in a text, however it is escaped, in time that grows with the text alone. Pure."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from .escapes import BASE64_RUN, Span, from_base64, unescapings
from .secret_parts import SHORTEST

_LAYERS = 3  # of escaping, as in a URL in a JSON string in a JSON log line
_PIECE = 32
# A form writes a space as a plus, and a message that is put on one line has spaces for its line ends.
_SPACES = bytes.maketrans(b"+\n\r\t", b"    ")


class Search:
    def __init__(self) -> None:
        # A long value is sought in pieces, so that it is found where the kubelet or a logger has cut it short.
        self._pieces: dict[bytes, tuple[bytes, int]] = {}  # with the value and the place in it
        self._lengths: dict[bytes, set[int]] = {}  # of the pieces that start so
        self._spans = lru_cache(4096)(self._spans_within)  # rows repeat most of their words

    def add(self, values: Iterable[bytes]) -> None:
        self._spans.cache_clear()
        for value in (each.translate(_SPACES) for each in values):
            size = _PIECE if len(value) > 2 * _PIECE else len(value)
            for start in (*range(0, len(value) - size, size), len(value) - size):
                if not (piece := value[start : start + size]).isspace():
                    self._pieces[piece] = value, start
                    self._lengths.setdefault(piece[:SHORTEST], set()).add(size)

    def spans(self, text: bytes) -> list[Span]:
        """In order, and with those that touch made one."""
        return self._spans(text, _LAYERS) if self._pieces else []

    def _spans_within(self, text: bytes, layers: int) -> list[Span]:
        found = list(self._literal(text.translate(_SPACES)))
        if layers:
            for unescaped in unescapings(text):
                found += map(unescaped.in_source, self._spans(unescaped.data, layers - 1))
            found += (run.span() for run in BASE64_RUN.finditer(text) if self._encodes_a_value(run[0], layers - 1))
        return _merged(found)

    def _encodes_a_value(self, run: bytes, layers: int) -> bool:
        """The encoding may start anywhere in the run. Only what decodes to text can hold further escapes."""
        decoded = (from_base64(run[shift:]) for shift in range(4))
        return any(self._spans(data, layers if data.isascii() else 0) for data in decoded)

    def _literal(self, text: bytes) -> Iterator[Span]:
        for start in range(len(text) - SHORTEST + 1):
            for length in self._lengths.get(text[start : start + SHORTEST], ()):
                if known := self._pieces.get(piece := text[start : start + length]):
                    (value, place), end = known, start + len(piece)
                    left = _shared(_before(text, start), _before(value, place))
                    right = _shared(text[end : end + _PIECE], value[place + len(piece) : place + len(piece) + _PIECE])
                    yield start - left, end + right


def _before(data: bytes, index: int) -> bytes:
    return data[max(0, index - _PIECE) : index][::-1]


def _shared(one: bytes, other: bytes) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return len(one) if one == other else next(differences, min(len(one), len(other)))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
