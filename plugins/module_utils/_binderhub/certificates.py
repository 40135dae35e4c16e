"""The objects that TLS needs beside the release: a Secret, or an Issuer for cert-manager."""

from __future__ import annotations

import base64
import os
import ssl
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from .._clients.kubernetes import SECRETS, Kubernetes, Resource
from .._domain.hub import access
from .._domain.hub.settings import Settings
from .._domain.objects import Json, dig, labels_of
from .._domain.values import merged
from .._errors import BadOptionError, GpuCommonsError, MissingPrerequisiteError
from .._marks import OWNER_LABELS, OWNER_SELECTOR, is_ours
from .._reconcile import Step

ISSUERS = Resource("issuers", "cert-manager.io")
CLUSTER_ISSUERS = Resource("clusterissuers", "cert-manager.io")
CERTIFICATES = Resource("certificates", "cert-manager.io")
LETS_ENCRYPT = "https://acme-v02.api.letsencrypt.org/directory"


@dataclass(frozen=True)
class KeyPair:
    certificate: str
    key: str = field(repr=False)

    @classmethod
    def from_options(cls, certificate: str | None, key: str | None) -> KeyPair | None:
        if certificate is None and key is None:
            return None
        pair = cls(
            *("\n".join((text or "").lstrip("\ufeff").strip().splitlines()) + "\n" for text in (certificate, key))
        )
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as private_file:
            private_file.write(pair.certificate + pair.key)
            private_file.flush()
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(private_file.name, password=os.devnull)
            except ssl.SSLError as error:
                cause = "tls_certificate and tls_key are not a PEM certificate and its unencrypted key."
                raise GpuCommonsError(
                    cause, "Give the content of both files, for example through lookup('file')."
                ) from error
        return pair


def steps(kube: Kubernetes, namespace: str, settings: Settings, pair: KeyPair | None) -> Iterator[Step]:
    if pair and settings.tls != "certificate":
        raise BadOptionError("tls", settings.tls, "makes no use of tls_certificate", "Set tls: certificate.")
    if settings.tls == "certificate":
        name = access.tls_secrets(settings)[0]
        if pair:
            data = {
                key: base64.b64encode(text.encode()).decode()
                for key, text in (("tls.crt", pair.certificate), ("tls.key", pair.key))
            }
            yield from _keep(
                kube, SECRETS.within(namespace), "Secret", name, {"type": "kubernetes.io/tls", "data": data}
            )
        elif kube.get(SECRETS.within(namespace), name) is None:
            cause = f"tls: 'certificate' finds no Secret {namespace}/{name}."
            raise MissingPrerequisiteError(cause, "Give tls_certificate and tls_key, or name a Secret as tls_secret.")
    elif settings.tls == "cert-manager":
        if not kube.serves(ISSUERS):
            remedy = "Install it (on MicroK8s, add cert-manager to microk8s_addons)."
            raise MissingPrerequisiteError("tls: 'cert-manager' is not in the cluster.", remedy)
        if not settings.tls_issuer:
            yield from _keep(kube, ISSUERS.within(namespace), "Issuer", access.OWN_ISSUER, _issuer(settings))
        elif kube.get(CLUSTER_ISSUERS, settings.tls_issuer) is None:
            raise MissingPrerequisiteError(
                f"tls_issuer: {settings.tls_issuer!r} is not a ClusterIssuer.", "Create it first."
            )


def unissued(kube: Kubernetes, namespace: str, settings: Settings) -> list[str]:
    reasons = []
    for name in access.tls_secrets(settings) if settings.tls == "cert-manager" else []:
        conditions = dig(kube.get(CERTIFICATES.within(namespace), name), "status", "conditions") or []
        ready: Json = next((condition for condition in conditions if condition["type"] == "Ready"), {})
        if ready.get("status") != "True":
            reasons.append(f"Certificate {namespace}/{name} is not ready ({ready.get('message', 'no status yet')})")
    return reasons


def removal(kube: Kubernetes, namespace: str) -> list[Step]:
    found = [
        ("Secret", SECRETS, item)
        for item in kube.each(SECRETS.within(namespace), OWNER_SELECTOR, "type=kubernetes.io/tls")
    ]
    found += [("Issuer", ISSUERS, item) for item in kube.each(ISSUERS.within(namespace), OWNER_SELECTOR)]
    return [
        Step(
            f"{kind} {namespace}/{item['metadata']['name']}",
            "present",
            "",
            partial(kube.delete, resource.within(namespace), item),
        )
        for kind, resource, item in found
    ]


def _issuer(settings: Settings) -> Json:
    solver = {"http01": {"ingress": {"ingressClassName": settings.ingress_class} if settings.ingress_class else {}}}
    acme = {
        "server": LETS_ENCRYPT,
        "email": settings.tls_email,
        "privateKeySecretRef": {"name": access.OWN_ISSUER},
        "solvers": [solver],
    }
    return {"apiVersion": "cert-manager.io/v1", "kind": "Issuer", "spec": {"acme": acme}}


def _keep(kube: Kubernetes, resource: Resource, kind: str, name: str, content: Json) -> Iterator[Step]:
    present, title = kube.get(resource, name), f"{kind} {resource.namespace}/{name}"
    if present is None:
        yield Step(
            title,
            "",
            "present",
            partial(kube.create, resource, {"metadata": {"name": name, "labels": OWNER_LABELS}, **content}),
        )
    elif merged(present, content) != present:
        if not is_ours(labels_of(present)):
            raise GpuCommonsError(
                f"{title} is someone else's, and holds something else.", "Remove it, or use it as it is."
            )
        yield Step(title, "old content", "new content", partial(kube.patch, resource, name, content))
