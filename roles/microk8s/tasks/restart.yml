---
- name: Change the channel, or reboot into the new driver
  gpu_commons.binderhub.microk8s_machine:
    restart: true

- name: Let the node come back before the next goes
  ansible.builtin.import_tasks: verify.yml
  when: __microk8s_machine.hostname in __microk8s_leader.nodes and not ansible_check_mode
