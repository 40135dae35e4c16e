"""Charts to install, and a loopback repository to install them from."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler

from lab.loopback import QuietHandler, serving
from lab.paths import ROOT

PROBE = ROOT / "tests" / "data" / "charts" / "probe"


class Files(QuietHandler, SimpleHTTPRequestHandler):
    pass


@contextmanager
def web_folder(folder):
    with serving(partial(Files, directory=folder)) as port:
        yield f"http://127.0.0.1:{port}"


def repository(by_hand, folder, chart, *versions):
    """Serves the chart under each of the versions, and yields the URL."""
    for version in versions:
        by_hand.helm("package", chart, "--version", version, "--destination", folder)
    by_hand.helm("repo", "index", folder)
    return web_folder(folder)
