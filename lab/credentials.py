"""The lab's certificate, users and kubeconfigs."""

import datetime
import ipaddress
import json
import secrets
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

# `admin` and `guest` are for playbooks, and are audited. `guest` has no rights until a test grants some.
GROUPS = {"admin": "system:masters", "guest": "guests", "lab": "system:masters"}
# MicroK8s's certificate has `kubernetes`. The hub's names let the stand-in ingress use this one too.
NAMES = ("localhost", "kubernetes", "binder.example.org", "hub.example.org")


def kubeconfig(folder: Path, user: str = "admin") -> Path:
    return folder / ("kubeconfig" if user == "admin" else f"{user}.kubeconfig")


def write_all(folder: Path, server: str) -> None:
    _write_certificate(folder)
    tokens = {user: secrets.token_hex(24) for user in GROUPS}
    rows = [f"{tokens[user]},{user},{user},{group}\n" for user, group in GROUPS.items()]
    _write_private(folder / "tokens.csv", "".join(rows))
    for user, token in tokens.items():
        cluster = {"server": server, "certificate-authority": str(folder / "server.crt")}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "clusters": [{"name": "lab", "cluster": cluster}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": user}}],
        }
        _write_private(kubeconfig(folder, user), json.dumps(config, indent=2))


def _write_certificate(folder: Path) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "gpu-commons-lab")])
    now = datetime.datetime.now(datetime.timezone.utc)
    addresses = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), *map(x509.DNSName, NAMES)]
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(hours=1))
        .not_valid_after(now + datetime.timedelta(days=365))
        .add_extension(x509.SubjectAlternativeName(addresses), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    (folder / "server.crt").write_bytes(certificate.public_bytes(pem))
    private = key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
    _write_private(folder / "server.key", private.decode())


def _write_private(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    path.write_text(text)
