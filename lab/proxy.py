"""A loopback proxy in front of the API server, through which a test can spoil chosen requests."""

import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3

from lab.api import Api
from lab.environment import Lab

PASS, DROP_BEFORE, DROP_AFTER = 0, -1, -2
# Given a request's method and path, returns one of the three above, or an HTTP status to answer with.
Verdict = Callable[[str, str], int]


@contextmanager
def proxy(lab: Lab, verdict: Verdict) -> Iterator[dict[str, str]]:
    """Yields the connection options that lead through it."""
    admin, certificate = Api(lab.kubeconfig), str(lab.folder / "server.crt")
    upstream = urllib3.PoolManager(ca_certs=certificate, retries=False, maxsize=16)

    class Handler(BaseHTTPRequestHandler):
        def forward(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fate = verdict(self.command, self.path)
            if fate > 0:
                self.reply(fate, b'{"kind": "Status", "message": "a fault made by the lab"}')
            elif fate != DROP_BEFORE:
                answer = upstream.request(self.command, admin.server + self.path, body=body, headers=dict(self.headers))
                if fate != DROP_AFTER:
                    self.reply(answer.status, answer.data)

        def reply(self, status: int, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_arguments: object) -> None:
            """Keeps quiet."""

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward  # noqa: N815

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, lab.folder / "server.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield {"host": f"https://127.0.0.1:{server.server_port}", "api_key": admin.token, "ca_cert": certificate}
        finally:
            server.shutdown()
