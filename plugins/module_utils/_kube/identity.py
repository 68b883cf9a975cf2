"""The name under which the API server knows this client."""

from __future__ import annotations

import json
from contextlib import suppress

from .._errors import UpkeepError
from .credentials import Credential, claims
from .transport import ApiError, Transport

_REVIEWS_PATH = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
_REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}


def user_of(transport: Transport) -> str:
    """The server is asked only where the credential does not tell. A kubeconfig's label is marked as one."""
    access = transport.session.access
    own = _named_in(transport.session.login().credential) if access.server.startswith("https:") else None
    label = f"the kubeconfig's user {access.user.name}" if access.user.name else None
    if impersonated := access.impersonation.get("as"):
        return f"{impersonated} (impersonated" + (f" by {own or label})" if own or label else ")")
    return own or _ask(transport) or label or access.user.fields.get("username") or "an unnamed user"


def _named_in(credential: Credential) -> str | None:
    if credential.key_pair:  # with a token beside it, the server takes whichever it trusts
        return None if credential.authorization else _common_name(credential.key_pair.certificate)
    subject = str((claims((credential.authorization or "").removeprefix("Bearer ")) or {}).get("sub"))
    return subject if subject.startswith("system:serviceaccount:") else None


def _common_name(certificate: bytes) -> str | None:
    with suppress(ImportError, ValueError, IndexError):  # a managed host may lack the library
        from cryptography import x509

        subject = x509.load_pem_x509_certificate(certificate).subject
        return str(subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)[-1].value)
    return None


def _ask(transport: Transport) -> str | None:
    """Kubernetes answers from 1.28, and OpenShift always."""
    with suppress(UpkeepError, ValueError, KeyError, TypeError):
        try:
            response = transport.send("POST", _REVIEWS_PATH, body=_REVIEW, patience=0)
            return str(json.loads(response.data)["status"]["userInfo"]["username"])
        except ApiError as error:
            if error.status not in (403, 404):  # no answer, or no login: asking again would only delay the real error
                raise
        response = transport.send("GET", "/apis/user.openshift.io/v1/users/~", patience=0)
        return str(json.loads(response.data)["metadata"]["name"])
    return None
