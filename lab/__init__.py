"""A local Kubernetes control plane with simulated GPU nodes. It imports nothing from the collection."""
