---
# Left to itself, Ansible looks for a Python of the system's, which lacks the packages installed beside it.
ansible_python_interpreter: "{{ gpu_commons_python | default(ansible_playbook_python) | quote }}"
