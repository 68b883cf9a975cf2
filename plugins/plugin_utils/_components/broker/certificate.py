"""The broker's serving certificate, for clusters in which nothing else issues one."""

from __future__ import annotations

from base64 import b64decode, b64encode
from datetime import datetime, timedelta
from hashlib import sha256

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.objects import Json
from ..base.builders import stub
from .objects import NAMESPACE, SERVICE_HOST, SERVING_CERT

LIFETIME = timedelta(days=730)
RENEW_BEFORE = timedelta(days=180)
CLOCK_SKEW = timedelta(hours=1)
PEM_START = b"-----BEGIN CERTIFICATE-----"
# A label with a digest of the certificate that we made, so that one put in its place is never taken for ours.
SELF_SIGNED = "upkeep.cluster/self-signed"


def self_signed(now: datetime) -> Json:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, SERVICE_HOST)])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - CLOCK_SKEW)
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(SERVICE_HOST)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    files = {
        "tls.crt": certificate.public_bytes(pem),
        "tls.key": key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
    }
    data = {file: b64encode(content).decode() for file, content in files.items()}
    labels = {SELF_SIGNED: _digest(data["tls.crt"])}
    return stub("v1", "Secret", SERVING_CERT, NAMESPACE, labels=labels) | {
        "type": "kubernetes.io/tls",
        "data": data,
    }


def needs_renewal(secret: Json, now: datetime) -> bool:
    """Whether this is a certificate of ours that is about to expire."""
    encoded = _chain(secret)
    if secret["metadata"].get("labels", {}).get(SELF_SIGNED) != _digest(encoded):
        return False
    return x509.load_pem_x509_certificate(b64decode(encoded)).not_valid_after_utc - now < RENEW_BEFORE


def ca_bundle(secret: Json) -> str:
    """What a client must trust, in base64: ca.crt, or the chain's end, which on OpenShift is the service signer."""
    last = b64decode(_chain(secret)).rpartition(PEM_START)[2]
    return secret["data"].get("ca.crt") or b64encode(PEM_START + last).decode()


def _chain(secret: Json) -> str:
    data: dict[str, str] = secret.get("data", {})
    if PEM_START not in b64decode(data.get("tls.crt", "")) or not data.get("tls.key"):
        raise UpkeepError(
            f"Secret {NAMESPACE}/{SERVING_CERT} needs a PEM certificate in tls.crt and its key in tls.key. "
            "Fill it in, or delete it to get a new one."
        )
    return data["tls.crt"]


def _digest(encoded: str) -> str:
    return sha256(encoded.encode()).hexdigest()[:32]
