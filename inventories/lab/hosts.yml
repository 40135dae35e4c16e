---
# The local lab, which `python -m lab up` starts.
clusters:
  hosts:
    lab:
      gpu_sharing_strategy: time-slicing
      gpu_sharing_sessions_per_gpu: 4

      binderhub_host: binder.example.org
      binderhub_hub_host: hub.example.org
      binderhub_image_prefix: registry.example.org/binder/r2d-
      binderhub_registry_username: binder
      binderhub_registry_password: made-up-for-the-lab
      binderhub_session_cpu: 1500m
      binderhub_session_memory: 8Gi

      lab_folder: "{{ lookup('env', 'GPU_COMMONS_LAB') | default(inventory_dir ~ '/../../.lab', true) }}"
      gpu_commons_kubeconfig: "{{ lab_folder }}/kubeconfig"
      binderhub_helm_binary: "{{ lab_folder }}/helm"
      gpu_operator_helm_binary: "{{ lab_folder }}/helm"
      binderhub_chart: "{{ lab_folder }}/charts/binderhub"
