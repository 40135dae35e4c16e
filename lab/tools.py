"""Installs the real servers from conda-forge."""

import subprocess
import sys
from pathlib import Path

from lab.paths import ROOT, TOOLS

ENVIRONMENTS = {
    "main": ["kubernetes-server==1.34.3", "kubernetes-client==1.34.3", "etcd==3.4.16", "kubernetes-helm==4.2.0"],
    "helm3": ["kubernetes-helm==3.19.0"],
}


def program(name: str, environment: str = "main") -> Path:
    """The path of a program, installed first if need be."""
    prefix = TOOLS / environment
    receipt = prefix / "installed.txt"
    wanted = "\n".join(ENVIRONMENTS[environment])
    if not receipt.exists() or receipt.read_text() != wanted:
        print(f"Installing {', '.join(ENVIRONMENTS[environment])} from conda-forge", file=sys.stderr)
        # In a process of its own, so that rattler's threads end with the job.
        subprocess.run([sys.executable, "-m", "lab.tools", environment], cwd=ROOT, check=True)
        receipt.write_text(wanted)
    return prefix / "bin" / name


async def _install(environment: str) -> None:
    import rattler

    downloads = TOOLS / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        ENVIRONMENTS[environment],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, TOOLS / environment, cache_dir=downloads, show_progress=False)


if __name__ == "__main__":
    import asyncio

    asyncio.run(_install(sys.argv[1]))
