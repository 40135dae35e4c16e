"""A loopback proxy in front of the API server, through which a test can spoil chosen requests."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import urllib3

from lab.api import Api
from lab.environment import Lab
from lab.loopback import QuietHandler, serving

PASS, DROP_BEFORE, DROP_AFTER = 0, -1, -2
# Given a request's method and path, returns one of the three above, or an HTTP status to answer with.
Verdict = Callable[[str, str], int]


@contextmanager
def proxy(lab: Lab, verdict: Verdict) -> Iterator[dict[str, str]]:
    """Yields the connection options that lead through it."""
    admin, certificate = Api(lab.kubeconfig), str(lab.folder / "server.crt")
    upstream = urllib3.PoolManager(ca_certs=certificate, retries=False, maxsize=16)

    class Handler(QuietHandler):
        def forward(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fate = verdict(self.command, self.path)
            if fate > 0:
                self.reply(fate, body=b'{"kind": "Status", "message": "a fault made by the lab"}')
            elif fate != DROP_BEFORE:
                answer = upstream.request(self.command, admin.server + self.path, body=body, headers=dict(self.headers))
                if fate != DROP_AFTER:
                    self.reply(answer.status, {"Content-Length": str(len(answer.data))}, answer.data)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward  # noqa: N815

    with serving(Handler, lab.folder) as port:
        yield {"host": f"https://127.0.0.1:{port}", "api_key": admin.token, "ca_cert": certificate}
