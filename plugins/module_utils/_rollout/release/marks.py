"""How an object says which release it belongs to. Pure functions."""

from __future__ import annotations

from ..._kube.objects import HELM_NAME, HELM_NAMESPACE, RELEASE, Json, Ref, annotation, merge_patch, release_ref

# Several releases may declare one of these, and none ever deletes it.
_SHARED = ("Namespace", "Project", "CustomResourceDefinition")


def is_shared(ref: Ref) -> bool:
    return ref.kind in _SHARED


def marked(manifest: Json, release: Ref) -> Json:
    mark = {"metadata": {"annotations": {RELEASE: f"{release.namespace}/{release.name}"}}}
    return manifest if is_shared(Ref.of(manifest)) else merge_patch(manifest, mark)


def release_of(live: Json | None) -> Ref | None:
    namespace, _, name = (annotation(live, RELEASE) or "").partition("/")
    return release_ref(namespace, name) if name else None


def helm_release_of(live: Json | None) -> Ref | None:
    name = annotation(live, HELM_NAME)
    return release_ref(annotation(live, HELM_NAMESPACE), name) if name else None


def is_kept_by_policy(obj: Json | None) -> bool:
    return (annotation(obj, "helm.sh/resource-policy") or "").strip().lower() == "keep"


def identity(ref: Ref) -> Ref:
    """The same under every version of its API."""
    return ref._replace(api_version=ref.api_version.rpartition("/")[0])
