"""OpenShift Templates to their objects, as `oc process --local` gives them."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .._errors import UpkeepError
from .documents import Document
from .json_types import to_json_types
from .limits import Budget
from .schemas import TEXTS, TYPED
from .shapes import Required, check_shape

_TEXT_REFERENCE = re.compile(r"\$\{([a-zA-Z0-9_]+)\}")
_JSON_REFERENCE = re.compile(r"\$\{\{([a-zA-Z0-9_]+)\}\}")
_TEMPLATE = {
    "objects": Required([{**TYPED, "metadata": dict}]),
    "labels": TEXTS,
    "parameters": [{"name": Required(str), "value": str, "generate": str, "required": bool}],
}
# Kinds that old Templates give as plain `v1`, by the part of their API group before ".openshift.io".
_LEGACY_KINDS = {
    "apps": ("DeploymentConfig",),
    "authorization": ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "RoleBindingRestriction"),
    "build": ("Build", "BuildConfig"),
    "image": ("Image", "ImageStream", "ImageStreamImport", "ImageStreamMapping", "ImageStreamTag"),
    "network": ("ClusterNetwork", "EgressNetworkPolicy", "HostSubnet", "NetNamespace"),
    "oauth": ("OAuthAccessToken", "OAuthAuthorizeToken", "OAuthClient", "OAuthClientAuthorization"),
    "project": ("Project", "ProjectRequest"),
    "quota": ("ClusterResourceQuota",),
    "route": ("Route",),
    "security": ("SecurityContextConstraints",),
    "template": ("Template",),
    "user": ("Group", "Identity", "User", "UserIdentityMapping"),
}
_GROUPED_VERSIONS = {kind: f"{group}.openshift.io/v1" for group, kinds in _LEGACY_KINDS.items() for kind in kinds}


def process_templates(
    documents: list[Document], parameters: Mapping[str, object], budget: Budget, warnings: list[str]
) -> list[Document]:
    """Replace each Template by its objects. Every Template takes those of the parameters that it declares.

    If there is a Template, `budget` is charged with all that is returned.
    """
    templates = [document for document in documents if _is_template(document.body)]
    for template in templates:
        check_shape(template.body, _TEMPLATE, f"{template.source}: Template")
    for_parameters = Budget()
    given = {str(name): _parameter_text(name, value, for_parameters) for name, value in parameters.items()}
    _check_declared(given, templates)
    used: set[str] = set()
    processed = []
    for document in documents:
        if _is_template(document.body):
            substitution = _Substitution(_values(document, given), document.source, budget, used)
            processed += _objects(document, substitution, warnings)
        elif templates:
            processed.append(Document(document.source, to_json_types(document.body, document.source, budget)))
        else:
            processed.append(document)
    if unused := sorted(given.keys() - used):
        warnings.append(f"parameters: no object of a Template refers to {', '.join(unused)}.")
    return processed


def _is_template(body: dict[str, Any]) -> bool:
    return body["kind"] == "Template" and body["apiVersion"] in ("v1", "template.openshift.io/v1")


def _parameter_text(name: str, value: object, budget: Budget) -> str:
    if value is None:
        raise UpkeepError(f'parameters: {name} has no value. Leave it out for its default, or give "".')
    if isinstance(value, float):
        raise UpkeepError(f"parameters: put the value of {name} in quotes. Without them, YAML reads 3.10 as 3.1.")
    data = to_json_types(value, f"parameters: {name}", budget)
    return data if isinstance(data, str) else json.dumps(data, sort_keys=True, ensure_ascii=False)


def _check_declared(given: dict[str, str], templates: list[Document]) -> None:
    if given and not templates:
        raise UpkeepError("parameters were given, but the manifests hold no OpenShift Template.")
    declared = {parameter["name"] for template in templates for parameter in template.body.get("parameters", [])}
    if unknown := sorted(given.keys() - declared):
        raise UpkeepError(
            f"{'; '.join(template.source for template in templates)}: unknown Template parameter "
            f"{', '.join(unknown)}. Declared: {', '.join(sorted(declared)) or 'none'}."
        )


def _values(template: Document, given: dict[str, str]) -> dict[str, str]:
    values = {}
    problems = []
    for parameter in template.body.get("parameters", []):
        name = parameter["name"]
        values[name] = given.get(name, parameter.get("value", ""))
        # As in oc, an empty value that the user gave turns generation off.
        if not values[name] and parameter.get("generate") and name not in given:
            problems.append(f"{name} (a generated value would differ on every run)")
        elif not values[name] and parameter.get("required"):
            problems.append(f"{name} (required)")
    if problems:
        raise UpkeepError(f"{template.source}: the Template needs a value in parameters for {', '.join(problems)}.")
    return values


def _objects(template: Document, substitution: _Substitution, warnings: list[str]) -> list[Document]:
    labels = substitution.labels(template.body.get("labels", {}))
    objects = []
    for number, written in enumerate(template.body["objects"], 1):
        source = f"{template.source}, object {number}"
        namespace = written.get("metadata", {}).get("namespace")
        if namespace and not _TEXT_REFERENCE.search(str(namespace)):
            del written["metadata"]["namespace"]
            warnings.append(f"{source}: its namespace is ignored, as by oc, because it holds no Template parameter.")
        body = substitution.apply(written)
        check_shape(body, {**TYPED, "metadata": {"labels": TEXTS}}, source)
        if labels:
            copied = to_json_types(labels, source, substitution.budget)
            body.setdefault("metadata", {}).setdefault("labels", {}).update(copied)
        if body["apiVersion"] == "v1":
            body["apiVersion"] = _GROUPED_VERSIONS.get(body["kind"], "v1")
        objects.append(Document(source, body))
    return objects


class _Substitution:
    """Fills in references to declared parameters. Others stay, since they may be a shell's.

    All that it returns is charged to the budget, and long text before it is put together.
    """

    def __init__(self, values: dict[str, str], source: str, budget: Budget, used: set[str]) -> None:
        self.budget = budget
        self._values = values
        self._source = source
        self._used = used
        self._references = Budget()  # millions of references to empty text would take long
        self._parsed: dict[str, Any] = {}

    def apply(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, dict | list):
            self.budget.spend(self._source, 1)
        if isinstance(value, dict):
            pairs = ((self._key(key, self.budget), self.apply(item, depth + 1)) for key, item in value.items())
            return {key: item for key, item in pairs if item is not None}
        if isinstance(value, list):
            return [self.apply(item, depth + 1) for item in value]
        if isinstance(value, str):
            whole = _JSON_REFERENCE.fullmatch(value)
            value = self._json(whole) if whole else self._text(value)
        return to_json_types(value, self._source, self.budget, depth)

    def labels(self, labels: dict[str, str]) -> dict[str, str]:
        """Not charged, since they count once for each object that gets them."""
        left = copy.copy(self.budget)
        return {self._key(name, left): self._key(value, left) for name, value in labels.items()}

    def _key(self, key: str, budget: Budget) -> str:
        return str(to_json_types(self._text(key), self._source, budget))

    def _text(self, text: str) -> str:
        if whole := _JSON_REFERENCE.fullmatch(text):
            return self._value(whole)
        if "${" not in text:
            return text
        left = copy.copy(self.budget)

        def within_budget(reference: re.Match[str]) -> str:
            value = self._value(reference)
            self._references.spend(self._source, 1)
            left.spend(self._source, text=len(value))
            return value

        return _TEXT_REFERENCE.sub(within_budget, text)

    def _value(self, reference: re.Match[str]) -> str:
        self._used.add(reference[1])
        return self._values.get(reference[1], reference[0])

    def _json(self, reference: re.Match[str]) -> Any:
        """A value that is not JSON stays text."""
        if reference[1] not in self._parsed:
            text = self._parsed[reference[1]] = self._value(reference)
            Budget().spend(self._source, sum(map(text.count, ",[{")))
            with suppress(ValueError, RecursionError):  # int() refuses NaN and Infinity, which are not JSON.
                self._parsed[reference[1]] = json.loads(text, parse_constant=int)
        return self._parsed[reference[1]]
