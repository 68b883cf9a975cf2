"""The name under which the API server knows this client."""

from __future__ import annotations

import json
from contextlib import suppress

from .._errors import UpkeepError
from .transport import Transport

_REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}


def user_of(transport: Transport) -> str:
    with suppress(UpkeepError, ValueError, KeyError, TypeError):
        path = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
        review = json.loads(transport.send("POST", path, body=_REVIEW, patience=0).data)
        return str(review["status"]["userInfo"]["username"])
    return "a user that the server does not name"
