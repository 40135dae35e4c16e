"""The stand-in charts."""

import json
import os
import shutil
from pathlib import Path

from lab.gpu_operator import policy_crd
from lab.paths import ROOT, reference

CHARTS = ROOT / "lab" / "charts"


def binderhub(destination: Path) -> None:
    """With the reference files it gets the real defaults and schemas, which Helm enforces.

    GPU_COMMONS_BINDERHUB_CHART names a folder with the real chart and its dependencies, to use in its place.
    """
    if real_chart := os.environ.get("GPU_COMMONS_BINDERHUB_CHART"):
        shutil.copytree(real_chart, destination)
        return
    shutil.copytree(CHARTS / "binderhub", destination)
    for name, folder in (("binderhub", destination), ("jupyterhub", destination / "charts" / "jupyterhub")):
        for source, target in (("defaults.yaml", "values.yaml"), ("schema.json", "values.schema.json")):
            if real := reference(f"binderhub/{name}.{source}"):
                shutil.copyfile(real, folder / target)


def gpu_operator(lab_folder: Path, version: str) -> Path:
    """The chart's folder for one version, whose CRD says which that is."""
    folder = lab_folder / "charts" / f"gpu-operator-{version}"
    if not folder.exists():
        shutil.copytree(CHARTS / "gpu-operator", folder)
        (folder / "Chart.yaml").write_text((folder / "Chart.yaml").read_text().replace("v26.7.0", version))
        crd = policy_crd()
        crd["metadata"]["labels"] = {"lab.gpu-commons/chart": version}
        (folder / "crds").mkdir()
        (folder / "crds" / "clusterpolicies.yaml").write_text(f"---\n{json.dumps(crd)}\n")
    return folder
