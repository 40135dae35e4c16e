---
- name: Prepare
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Empty the lab
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, lab, no-operator]
        chdir: "{{ playbook_dir }}/../../.."
      changed_when: true
