---
requires_ansible: ">=2.16.0"
action_groups:
  kubernetes:
    - binderhub_info
    - binderhub_release
    - gpu_info
    - helm_release
    - nvidia_sharing
