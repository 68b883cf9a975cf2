"""A throwaway certificate authority for a control plane on loopback."""

import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

PEM = serialization.Encoding.PEM
LOOPBACK = x509.SubjectAlternativeName([x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])


def write_certificates(folder):
    """Write ca, server and admin, each as a .crt and a .key."""
    authority = _issue(folder / "ca", None, x509.BasicConstraints(ca=True, path_length=None))
    _issue(folder / "server", authority, LOOPBACK)
    _issue(folder / "admin", authority, x509.BasicConstraints(ca=False, path_length=None), "system:masters")


def _issue(stem, authority, extension, group="upkeep"):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name(
        [x509.NameAttribute(NameOID.COMMON_NAME, stem.name), x509.NameAttribute(NameOID.ORGANIZATION_NAME, group)]
    )
    issuer, signing_key = authority or (name, key)
    now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(issuer, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
    certificate = builder.add_extension(extension, critical=True).sign(signing_key, hashes.SHA256())
    stem.with_suffix(".crt").write_bytes(certificate.public_bytes(PEM))
    stem.with_suffix(".key").write_bytes(
        key.private_bytes(PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
    )
    return name, key
