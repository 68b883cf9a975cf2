"""Helm's output, as the objects of a release. Pure functions."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.objects import HELM_NAME, HELM_NAMESPACE, Json, Ref, merge_patch
from ...module_utils._manifest import hooks
from ...module_utils._manifest.documents import Document
from ...module_utils._manifest.load import load_rendered

_SOURCE = re.compile(r"^---\n# Source: (.*)\n", re.MULTILINE)
_FROM_CRDS = re.compile(r"((?!templates/)[^/]+/)*crds/")


def objects_of(output: str, chart: str, release: Ref) -> tuple[list[Document], list[str]]:
    _, *parts = _SOURCE.split(output)
    if not parts:
        raise UpkeepError(
            f"Chart {chart} renders to no objects, so nothing was changed. Check its values. "
            "To remove the release, use `state: absent`."
        )
    documents, warnings = load_rendered(f"Chart {chart}", zip(parts[::2], parts[1::2], strict=True))
    return [Document(each.source, _as_helms(each, release)) for each in documents], warnings


def crds_among(documents: Sequence[Document]) -> list[Json]:
    return [body for source, body in documents if _FROM_CRDS.match(source)]


def random_objects(first: Sequence[Document], second: Sequence[Document]) -> list[str]:
    """Those of one render that another lacks, or has otherwise. Hooks count only if an upgrade would run them."""
    again = {Ref.of(body): body for _, body in second}
    return [
        f"{body['kind']} {body['metadata']['name']}"
        for _, body in first
        if again.get(Ref.of(body)) != body and hooks.counts_as_change(body)
    ]


def _as_helms(document: Document, release: Ref) -> Json:
    """With the marks that Helm would add, so that `helm upgrade` knows the object as its own."""
    source, body = document
    if _FROM_CRDS.match(source) or hooks.is_run(body) or hooks.is_never_applied(body):
        return body
    marks = {
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {HELM_NAME: release.name, HELM_NAMESPACE: release.namespace},
    }
    marked: Json = merge_patch(body, {"metadata": marks})
    return marked
