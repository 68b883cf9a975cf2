"""From a task's documents to objects that the cluster can take: known kinds, namespaces and order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..._errors import UpkeepError
from ..._kube.discovery import Resource
from ..._kube.objects import FIELD_MANAGER, LAST_APPLIED, Json, Ref, annotation, dig
from ..._manifest import hooks
from ..._manifest.documents import Document
from ..._text import first_few
from ..context import Context
from ..workloads.daemonset import spec as ds
from . import apply_order


@contextmanager
def blamed_on(source: str | None) -> Iterator[None]:
    try:
        yield
    except UpkeepError as error:
        if source is None or source == "definition":
            raise
        raise UpkeepError(f"{source}: {error.message}", **error.fields) from error


def resolve(context: Context, documents: Sequence[Document]) -> list[Document]:
    """Objects of a kind that the cluster lacks are an error, except for removal, where they are already gone."""
    discovery, resolved = context.client.discovery, dict[Ref, Document]()
    for source, body in sorted(_without_hooks(context, documents), key=lambda each: apply_order.rank(each.body)):
        resource = discovery.find(body["apiVersion"], body["kind"])
        if resource is None and context.options.state == "absent":
            continue
        with blamed_on(source):
            body = _in_namespace(body, resource, context.options.selection.namespace)
            ref = Ref.of(body)
            if hooks.is_never_applied(body) and (ref in resolved or not _was_applied(context.reader.get(ref))):
                continue
            if ref in resolved and resolved[ref].body != body:
                raise UpkeepError(f"{ref} is defined twice, and differently. The other is in {resolved[ref].source}.")
        resolved[ref] = Document(source, body)
        if body["kind"] == "CustomResourceDefinition" and context.options.state != "absent":
            _expect_kinds_of(context, body)
    context.reader.secrets.note(document.body for document in resolved.values())
    context.applier.expect(ref for ref, (_, body) in resolved.items() if ds.is_daemonset(body))
    return list(resolved.values())


def daemonsets_of(context: Context, documents: Sequence[Document]) -> list[Ref]:
    selection = context.options.selection
    if documents:
        return [Ref.of(body) for _, body in documents if ds.is_daemonset(body)]
    if selection.name:  # it may be gone, and have left a journal
        return [ds.ref(selection.namespace, selection.name)]
    return [Ref.of(each) for each in context.reader.daemonsets(selection)]


def resolve_trigger(context: Context, trigger: Ref, daemonset: Ref) -> Ref:
    resource = context.client.discovery.find(trigger.api_version, trigger.kind)
    if resource is None:
        raise UpkeepError(f"`triggers` names {trigger}, but {_unknown(trigger)}")
    return trigger._replace(namespace=(trigger.namespace or daemonset.namespace) if resource.namespaced else None)


def _without_hooks(context: Context, documents: Sequence[Document]) -> list[Document]:
    """For removal they come last, so that an ordinary object of the same name counts."""
    left_out = [each for each in documents if hooks.is_never_applied(each.body)]
    others = [each for each in documents if not hooks.is_never_applied(each.body)]
    if not left_out:
        return others
    names = first_few(hooks.describe(each.body) for each in left_out)
    context.warn(f"Helm hooks that are not for an install or an upgrade are never applied or run: {names}.")
    if context.options.state == "absent":
        return others + left_out
    if not others:  # it must not pass for a task without manifests, which selects DaemonSets
        raise UpkeepError("The manifests hold only Helm hooks that are never applied, so there is nothing to do.")
    return others


def _was_applied(live: Json | None) -> bool:
    """Earlier releases applied hooks, and removal takes away what they left."""
    if managed := dig(live, "metadata", "managedFields"):
        return any(entry.get("manager") == FIELD_MANAGER for entry in managed)
    return annotation(live, LAST_APPLIED) is not None


def _in_namespace(body: Json, resource: Resource | None, default: str | None) -> Json:
    ref = Ref.of(body)
    if resource is None:
        raise UpkeepError(f"Cannot apply {ref}: {_unknown(ref)}")
    metadata = {key: value for key, value in body["metadata"].items() if key != "namespace"}
    if resource.namespaced:
        if not (ref.namespace or default):
            raise UpkeepError(f"{ref} names no namespace. Add one to it, or give the option `namespace`.")
        metadata["namespace"] = ref.namespace or default
    return {**body, "metadata": metadata}


def _unknown(ref: Ref) -> str:
    return f"the cluster serves no kind {ref.kind} in {ref.api_version}. Check the spelling, or install its CRD."


def _expect_kinds_of(context: Context, crd: Json) -> None:
    spec = crd.get("spec") or {}
    try:
        resource = Resource(spec["names"]["plural"], spec.get("scope") != "Cluster")
        versions = spec.get("versions") or [{"name": spec["version"]}]
        for version in (each["name"] for each in versions if each.get("served", True)):
            context.client.discovery.expect(f"{spec['group']}/{version}", spec["names"]["kind"], resource)
    except (KeyError, TypeError):
        return  # the server's dry run says what is wrong with it
