"""One task's chart, ready to be rendered for its cluster."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.client import ApiError, Client
from ...module_utils._kube.objects import Json, Ref
from ...module_utils._manifest.documents import Document
from ...module_utils._manifest.load import load_rendered
from ...module_utils._manifest.programs import ProgramError
from ...module_utils._rollout.journal import names
from ...module_utils._rollout.output.redaction import Secrets
from ...module_utils._rollout.release import store
from . import rendered
from .helm import Helm
from .relay import Relay
from .values import Values


class MissingKindError(UpkeepError):
    """The chart has an object of a kind that the cluster does not serve yet."""


@dataclass(frozen=True)
class Source:
    reference: str
    path: str | None  # if it is on the controller
    version: str | None
    repository: str | None
    values_files: Sequence[tuple[str, str]]
    values: Json | None


@contextmanager
def opened(source: Source, release: Ref, client: Client, environment: Mapping[str, str]) -> Iterator[Chart]:
    with tempfile.TemporaryDirectory(prefix="upkeep-chart-") as folder:
        yield Chart(
            source,
            release,
            client,
            Helm(environment, Path(folder)),
            Values(source.values_files, source.values, Path(folder)),
        )


class Chart:
    def __init__(self, source: Source, release: Ref, client: Client, helm: Helm, values: Values) -> None:
        self._name, self._release, self._client, self._helm, self._values = (
            source.reference,
            release,
            client,
            helm,
            values,
        )
        try:
            self._path = source.path or helm.pull(source.reference, source.version, source.repository)
        except ProgramError as error:
            lead = "" if source.repository or "://" in self._name else " It is no path on the controller either."
            raise UpkeepError(f"Helm cannot fetch chart {self._name}.{lead} It says: {error.message}") from None
        self.is_upgrade = client.get(names.ref(names.HISTORY, release)) is not None or self._is_known_to_helm()

    def render(self) -> tuple[list[Document], list[str]]:
        seen = Secrets()
        with Relay(self._client, seen) as relay:
            self._helm.kubeconfig.touch(0o600)
            self._helm.kubeconfig.write_text(json.dumps(relay.kubeconfig))
            try:
                return self._render_with_crds(relay)
            except ProgramError as error:
                said = self._values.struck_from(error.message.partition("\n\nUse --debug")[0], seen)
                kind = MissingKindError if "no matches for kind" in error.message else UpkeepError
                raise kind(f"Chart {self._name} does not render, so nothing was changed. Helm says: {said}") from None

    def _render_with_crds(self, relay: Relay) -> tuple[list[Document], list[str]]:
        """Only a chart that brings new kinds is rendered twice."""
        try:
            documents, warnings = self._render_once()
        except ProgramError:
            if not relay.expect(self._crds()):
                raise
            return self._render_once()
        return self._render_once() if relay.expect(rendered.crds_among(documents)) else (documents, warnings)

    def _render_once(self) -> tuple[list[Document], list[str]]:
        name, namespace = self._release.name, self._release.namespace or ""
        output = self._helm.template(self._path, name, namespace, self._values.paths, is_upgrade=self.is_upgrade)
        return rendered.objects_of(output, self._name, self._release)

    def _crds(self) -> list[Json]:
        with suppress(UpkeepError):  # it has none, or the first error tells more
            return [body for _, body in load_rendered("crds", [("crds", self._helm.crds(self._path))])[0]]
        return []

    def _is_known_to_helm(self) -> bool:
        try:
            return store.is_known_to_helm(self._client, self._release)
        except ApiError as error:
            if error.status != 403:
                raise
            return False
