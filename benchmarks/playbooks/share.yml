---
- name: Time-slice with this collection
  hosts: clusters
  connection: local
  gather_facts: false
  vars_files:
    - ../../playbooks/vars/controller.yml
  tasks:
    - name: Share the GPUs
      gpu_commons.binderhub.nvidia_sharing:
        strategy: time-slicing
        sessions_per_gpu: "{{ sessions_per_gpu }}"
