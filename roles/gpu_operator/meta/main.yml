---
galaxy_info:
  author: The gpu_commons.binderhub maintainers
  description: Install NVIDIA's GPU operator, or upgrade the one that is there.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
