---
# A Kubernetes cluster in which NVIDIA's GPU operator runs. Copy this folder, and edit it.
clusters:
  hosts:
    # Any name. The tasks run on the controller, and reach the cluster through its kubeconfig.
    campus:
      # Without these two, it is the cluster that kubectl would use.
      # gpu_commons_kubeconfig: ~/.kube/campus.yml
      # gpu_commons_context: campus

      gpu_sharing_strategy: time-slicing
      gpu_sharing_sessions_per_gpu: 4
      # Nodes that are shared another way.
      # gpu_sharing_pools:
      #   - name: training
      #     nodes: [gpu-3]
      #     strategy: none

      # Both names must lead to the cluster's ingress controller.
      binderhub_host: binder.example.org
      binderhub_hub_host: hub.example.org
      binderhub_image_prefix: registry.example.org/binder/r2d-
      # binderhub_registry_username: binder
      # binderhub_registry_password: "{{ vault_registry_password }}"
      binderhub_session_cpu: 2
      binderhub_session_memory: 8Gi
      # The pools that sessions may use. Without this, all.
      # binderhub_pools: [default]
      # Helm values of your own, beside this file. They may be vaulted.
      # binderhub_values_files: [binder.yaml, secret.yaml]

      # For a hub that is there already, this line is enough.
      # binderhub_adopt: true
