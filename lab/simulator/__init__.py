"""Plays the kubelets and NVIDIA's operator. Their delays are real ones made short, so the races stay."""
