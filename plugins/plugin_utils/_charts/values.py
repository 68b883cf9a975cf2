"""A chart's values: in private files, and struck from what Helm says."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from ...module_utils._kube.objects import Json
from ...module_utils._rollout.output.redaction import Secrets


class Values:
    """`texts` has the name and the text of each of `values_files`. Later ones win, and `values` last."""

    def __init__(self, texts: Sequence[tuple[str, str]], values: Json | None, folder: Path) -> None:
        self._texts = [*texts, ("`values`", json.dumps(values or {}, ensure_ascii=False))]
        self.paths = [folder / f"values-{number}.yaml" for number in range(len(self._texts))]
        for path, (_, text) in zip(self.paths, self._texts, strict=True):
            path.write_text(text, encoding="utf-8")

    def struck_from(self, message: str, seen: Secrets) -> str:
        """Also gives each file its own name again."""
        found = (value for _, text in self._texts for value in _strings_of(text))
        data = {str(number): base64.b64encode(value.encode()).decode() for number, value in enumerate(found)}
        seen.note([{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "values"}, "data": data}])
        message = seen.fit_to_show(message)
        for path, (name, _) in zip(self.paths, self._texts, strict=True):
            message = message.replace(str(path), name)
        return message


def _strings_of(text: str) -> Iterator[str]:
    """From the tokens, so that aliases are not expanded, and a file that breaks off still gives its start."""
    is_key = False
    with suppress(yaml.YAMLError):
        for token in yaml.scan(text, yaml.SafeLoader):
            if isinstance(token, yaml.ScalarToken) and not is_key and token.value not in ("true", "false", "null"):
                yield token.value
            is_key = isinstance(token, yaml.KeyToken)
