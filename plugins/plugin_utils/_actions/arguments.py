"""Checks arguments against an argument spec, as Ansible does for a module."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.parameters import remove_values
from ansible.module_utils.errors import UnsupportedError

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.objects import Json


def validated(values: Json, spec: Json, prefix: str = "", **rules: Any) -> Json:
    """The values in their types, with defaults. `rules` are ArgumentSpecValidator's, such as `mutually_exclusive`."""
    validation = ArgumentSpecValidator(spec, **rules).validate(values)
    # Ansible's text for an unknown name starts with that name, and does not say what is wrong with it.
    messages = [
        f"Unsupported parameters: {error.msg}" if isinstance(error, UnsupportedError) else error.msg
        for error in validation.errors.errors
    ]
    if messages:
        raise UpkeepError(prefix + remove_values("; ".join(messages), validation._no_log_values))
    typed: Json = validation.validated_parameters
    return typed
