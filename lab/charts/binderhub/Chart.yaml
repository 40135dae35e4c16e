apiVersion: v2
name: binderhub
description: A stand-in that has the real chart's object names, values and restart rules, and runs nothing.
version: 1.0.0-lab.1
kubeVersion: ">=1.28.0-0"
dependencies:
  - name: jupyterhub
    version: 4.2.0
