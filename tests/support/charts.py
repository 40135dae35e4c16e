"""Charts to install, and a loopback repository to install them from."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from lab.paths import ROOT

PROBE = ROOT / "tests" / "data" / "charts" / "probe"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_arguments):
        """Keeps quiet."""


@contextmanager
def repository(by_hand, folder, chart, *versions):
    """Serves the chart under each of the versions, and yields the URL."""
    for version in versions:
        by_hand.helm("package", chart, "--version", version, "--destination", folder)
    by_hand.helm("repo", "index", folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
