"""The stand-in BinderHub chart."""

import shutil
from pathlib import Path

from lab.paths import ROOT, reference


def assemble(destination: Path) -> None:
    """Copies the chart. With the reference files it gets the real defaults and schemas, which Helm enforces."""
    shutil.copytree(ROOT / "lab" / "charts" / "binderhub", destination)
    for name, folder in (("binderhub", destination), ("jupyterhub", destination / "charts" / "jupyterhub")):
        for source, target in (("defaults.yaml", "values.yaml"), ("schema.json", "values.schema.json")):
            if real := reference(f"binderhub/{name}.{source}"):
                shutil.copyfile(real, folder / target)
