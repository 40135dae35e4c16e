"""BinderHub's /build endpoint, and the Jupyter server that it starts."""

from __future__ import annotations

import http.client
import json
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from .._domain.objects import Json
from .._errors import GpuCommonsError

# BinderHub sends a keep-alive line every 25 seconds.
TIMEOUT = 60
CONNECT_TIMEOUT = 10


class UnreachableError(GpuCommonsError):
    pass


class RefusedError(GpuCommonsError):
    def __init__(self, url: str, status: int, location: str) -> None:
        super().__init__(f"{url} answered HTTP {status}.", "Check that this address leads to BinderHub.")
        self.status, self.location = status, location


@dataclass(frozen=True)
class BinderHub:
    url: str
    # Where to connect in place of every URL's host, as (host, port or None).
    address: tuple[str, int | None] | None
    tls: ssl.SSLContext
    api_token: str | None

    def events(self, spec: str) -> Iterator[Json]:
        """A keep-alive line comes as an empty event, so that the reader can watch the clock."""
        url = f"{self.url}/build/{spec}"
        login = {"Authorization": f"Bearer {self.api_token}"} if self.api_token else {}
        with self._open("GET", url, {"Accept": "text/event-stream", **login}) as response:
            if response.status != 200 or "text/event-stream" not in response.getheader("Content-Type", ""):
                raise RefusedError(url, response.status, response.getheader("Location", ""))
            for line in response:
                try:
                    yield dict(json.loads(line.removeprefix(b"data:")))
                except (ValueError, TypeError):
                    yield {}

    def status(self, method: str, url: str, token: str) -> int:
        """Redirects are not followed, so the token goes nowhere else."""
        with self._open(method, url, {"Authorization": f"token {token}"}) as response:
            return response.status

    @contextmanager
    def _open(self, method: str, url: str, headers: dict[str, str]) -> Iterator[http.client.HTTPResponse]:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise UnreachableError(f"{url!r} is not an address.", "Give a full URL.")
        port = parts.port or (443 if parts.scheme == "https" else 80)
        host, other_port = self.address or (parts.hostname, None)
        try:
            with closing(http.client.HTTPConnection(parts.hostname)) as connection:
                connection.sock = socket.create_connection((host, other_port or port), CONNECT_TIMEOUT)
                if parts.scheme == "https":
                    connection.sock = self.tls.wrap_socket(connection.sock, server_hostname=parts.hostname)
                connection.sock.settimeout(TIMEOUT)
                connection.request(method, parts.path, headers={"Host": parts.netloc, **headers})
                yield connection.getresponse()
        except ssl.SSLCertVerificationError as error:
            cause = f"The certificate of {parts.netloc} is not trusted: {error.verify_message}."
            raise UnreachableError(cause, "Give its CA as hub_ca_cert, or set hub_validate_certs: false.") from error
        except (OSError, http.client.HTTPException) as error:
            cause = f"The connection to {parts.netloc} failed: {error}."
            raise UnreachableError(
                cause, "Check its DNS name and the ingress. Before DNS is set up, give address."
            ) from error
