---
- name: Verify
  hosts: clusters
  connection: local
  gather_facts: false
  vars_files:
    - ../../../playbooks/vars/controller.yml
  module_defaults:
    group/gpu_commons.binderhub.kubernetes:
      kubeconfig: "{{ gpu_commons_kubeconfig }}"
  tasks:
    - name: Read the GPUs
      gpu_commons.binderhub.gpu_info:
      register: gpus

    - name: Read the hubs
      gpu_commons.binderhub.binderhub_info:
        capacity: "{{ gpus.capacity }}"
      register: found

    - name: Expect one hub that fits the slots
      ansible.builtin.assert:
        that:
          - found.hubs | length == 1
          - found.hubs[0].quota == gpus.slots
          - found.hubs[0].stale is none
