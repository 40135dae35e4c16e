---
- name: Check the variables' names
  gpu_commons.binderhub.role_variables:
    role: binderhub

- name: Check the variables' values
  ansible.builtin.import_tasks: release.yml
  vars:
    __binderhub_task: Check the hub's settings
    __binderhub_validate_only: true
