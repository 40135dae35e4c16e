---
galaxy_info:
  author: The gpu_commons.binderhub maintainers
  description: Turn Ubuntu machines into a MicroK8s cluster with GPUs.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
