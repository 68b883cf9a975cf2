"""How much one task may load. The limits are far above real use, and bound time and memory."""

from __future__ import annotations

from .._errors import UpkeepError

MAX_MEBIBYTES = 32
MAX_TEXT = MAX_MEBIBYTES * 2**20
MAX_VALUES = 1_000_000
MAX_DEPTH = 100


class Budget:
    """What is left of the limits on values and text."""

    def __init__(self) -> None:
        self.values = MAX_VALUES
        self.text = MAX_TEXT

    def spend(self, source: str, values: int = 0, text: int = 0) -> None:
        self.values -= values
        self.text -= text
        if self.values < 0 or self.text < 0:
            limit = f"{MAX_VALUES:,} keys and values" if self.values < 0 else f"{MAX_MEBIBYTES} MiB of text"
            raise UpkeepError(
                f"{source}: the manifests are too large. One task takes at most {limit}, "
                "with YAML aliases and Template parameters expanded."
            )


def check_depth(source: str, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise UpkeepError(f"{source}: nested more than {MAX_DEPTH} levels deep.")
