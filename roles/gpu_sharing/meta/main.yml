---
galaxy_info:
  author: The gpu_commons.binderhub maintainers
  description: Share a cluster's GPUs, and prove that the slots exist.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
