---
- name: Put two of the lab's machines into the inventory
  ansible.builtin.import_playbook: machines.yml

- name: Converge
  hosts: microk8s_nodes
  gather_facts: false
  roles:
    - gpu_commons.binderhub.microk8s
