"""The auth options that a host's variables give."""

from __future__ import annotations

from collections.abc import Mapping

from ...module_utils._kube.access import is_content
from ...module_utils._kube.objects import Json
from .lookup import is_set, locate
from .values import uncommented
from .variables import Variables


def api_options(variables: Variables) -> Json:
    """Only those that are set: `kubeconfig`, `context` and `host`."""
    kubeconfig = variables("upkeep_kubeconfig")
    context, address = (uncommented(variables(name)) for name in ("upkeep_context", "upkeep_api_host"))
    api: Json = {}
    if isinstance(kubeconfig, Mapping):
        api["kubeconfig"] = kubeconfig
    elif is_content(text := str(kubeconfig).strip()):
        api["kubeconfig"] = text  # the connection refuses it without quoting it
    elif is_set(kubeconfig):
        api["kubeconfig"] = locate(str(uncommented(kubeconfig)).strip(), variables.folders())
    if is_set(context):
        api["context"] = str(context).strip()
    if is_set(address):
        address = str(address).strip()
        api["host"] = address if "://" in address else f"https://{address}"
    return api
