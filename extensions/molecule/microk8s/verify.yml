---
- name: Verify
  hosts: clusters
  connection: local
  gather_facts: false
  vars_files:
    - ../../../playbooks/vars/controller.yml
  module_defaults:
    group/gpu_commons.binderhub.kubernetes:
      kubeconfig: "{{ lab_folder }}/machines/kubeconfig"
  tasks:
    - name: Read the GPUs
      gpu_commons.binderhub.gpu_info:
      register: gpus

    - name: Expect the GPUs of both machines, through the kubeconfig that the role wrote
      ansible.builtin.assert:
        that:
          - gpus.ready_slots == 2
          - gpus.capacity[0].strategy == 'none'
