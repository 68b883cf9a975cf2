"""The note on a master that a restart is owed, with what it takes to go back."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, replace

from ....module_utils._errors import UpkeepError
from ....module_utils._versioned import load_versioned

VERSION = 1


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class Journal:
    sound: bool  # whether the old state would start a controller manager
    pod: str | None  # the template before
    config: str | None = None  # the controller's configuration before
    written: str | None = None  # a digest of what took its place

    def old_config(self, current: str) -> str:
        """What to go back to. If someone has changed the file since we wrote it, theirs counts."""
        return self.config if self.config is not None and self.written == _digest(current) else current

    def replacing(self, current: str, new: str) -> Journal:
        return replace(self, config=self.old_config(current), written=_digest(new))

    def dumps(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def loads(cls, text: str, name: str) -> Journal:
        if journal := load_versioned(text, VERSION, cls):
            return journal
        raise UpkeepError(f"{name} is damaged, or from a newer release. Remove it, and restart the controller manager.")
