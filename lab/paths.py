"""Where the lab keeps things."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".cache" / "tools"
DEFAULT_STATE = Path(os.environ.get("GPU_COMMONS_LAB") or ROOT / ".lab")


def reference(name: str) -> Path | None:
    """A vendor's schema, when GPU_COMMONS_REFERENCE names the folder that holds them."""
    folder = os.environ.get("GPU_COMMONS_REFERENCE")
    return Path(folder).resolve() / name if folder else None
