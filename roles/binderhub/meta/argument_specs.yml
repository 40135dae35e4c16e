---
argument_specs:
  main:
    short_description: Install or adopt a BinderHub whose sessions fit the GPU slots
    description:
      - A variable that is left out keeps its value on an installed hub. The defaults named here are for a new one.
      - It leaves the result of M(gpu_commons.binderhub.binderhub_release) in C(binderhub_result).
    options:
      binderhub_name:
        description: The release's name. Left out, it is that of the hub that is found, or V(binderhub).
        type: str
      binderhub_namespace:
        description: The release's namespace. Left out, it is that of the hub that is found, or V(binderhub).
        type: str
      binderhub_adopt:
        description: Consent to change a hub that this collection did not install.
        type: bool
      binderhub_chart:
        description: >-
          The path or C(oci://) address of the chart, or its name in O(binderhub_chart_repo_url). Left out,
          V(binderhub).
        type: str
      binderhub_chart_repo_url:
        description: The chart's repository. Left out, it is JupyterHub's.
        type: str
      binderhub_chart_version:
        description: >-
          Left out, an installed hub keeps its version, and a new one gets the version that this release pins.
        type: raw
      binderhub_capacity:
        description: As a sharing module returns it. Left out, it is read from the cluster.
        type: list
        elements: dict
      binderhub_pools:
        description: >-
          The pools or capacity ids that sessions may use. V([]) means all, which must then be of one shape.
        type: list
        elements: str
      binderhub_host:
        description: BinderHub's host name.
        type: str
      binderhub_hub_host:
        description: JupyterHub's host name. Put C(https://) before it where a proxy in front provides TLS.
        type: str
      binderhub_ingress_class:
        description: The class of both ingresses. Left out, the cluster's default class serves them.
        type: str
      binderhub_image_prefix:
        description: What the names of built images begin with.
        type: str
      binderhub_registry_url:
        description: The registry's URL. Left out, it follows from O(binderhub_image_prefix).
        type: str
      binderhub_registry_username:
        description: The user who pushes built images.
        type: str
      binderhub_registry_password:
        description: That user's password or token.
        type: str
      binderhub_builder:
        description: V(dind) (Docker, the default) or V(pink) (Podman). Both work on containerd.
        type: str
      binderhub_session_cpu:
        description: A session's CPU limit, like V(2) or V(1500m).
        type: raw
      binderhub_session_cpu_guarantee:
        description: The CPU reserved for a session. Beside a limit, the default is V(100m).
        type: raw
      binderhub_session_memory:
        description: A session's memory limit, like V(8Gi).
        type: raw
      binderhub_session_memory_guarantee:
        description: The memory reserved for a session. Beside a limit, the default is V(256Mi).
        type: raw
      binderhub_session_shm:
        description: The size of a session's C(/dev/shm). The default is V(1Gi).
        type: raw
      binderhub_session_env:
        description: Environment variables for sessions. Each value arrives as it is written.
        type: dict
      binderhub_cull_max_age:
        description: >-
          The age at which a session is ended, in seconds or like V(8h). The default is V(4h), and V(0) is never.
        type: raw
      binderhub_cull_timeout:
        description: How long a session may be idle. The chart's default is an hour.
        type: raw
      binderhub_values_files:
        description: >-
          Files of Helm values on the controller, which may be vaulted. They are not templated. A relative path is
          looked for beside the inventory, in the working folder, then beside the playbook. Each wins over those
          before it, and over the options above. Lists of named items merge by name.
        type: list
        elements: str
      binderhub_extra_values:
        description: Helm values that win over all else.
        type: dict
      binderhub_helm_binary:
        description: The path of C(helm), if it is not on the E(PATH).
        type: str
      binderhub_kubeconfig:
        description: >-
          The path of a kubeconfig, or its content. Defaults to C(gpu_commons_kubeconfig), then to the environment.
        type: raw
      binderhub_context:
        description: The kubeconfig's context. Defaults to C(gpu_commons_context), then to the environment.
        type: str
      binderhub_allow_disruption:
        description: >-
          Consent to a change that ends or strands running work. Defaults to C(gpu_commons_allow_disruption), then to
          false.
        type: bool
      binderhub_wait:
        description: Whether to wait until the effect is seen. It does unless this is false.
        type: bool
      binderhub_wait_timeout:
        description: How long each wait may take, in seconds or like V(15m). Ten minutes unless set.
        type: raw
