---
galaxy_info:
  author: The gpu_commons.binderhub maintainers
  description: Install or adopt a BinderHub whose sessions fit the GPU slots.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
