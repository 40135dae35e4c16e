---
- name: Do as little as a playbook can
  hosts: clusters
  connection: local
  gather_facts: false
  vars_files:
    - ../../playbooks/vars/controller.yml
  tasks:
    - name: Ping
      ansible.builtin.ping:
