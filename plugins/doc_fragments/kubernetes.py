"""Documentation of the options that reach a Kubernetes cluster."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kubeconfig:
    description:
      - The path of a kubeconfig, or its content as a dict.
      - Falls back to E(K8S_AUTH_KUBECONFIG). Then, unless O(host) is given, to E(KUBECONFIG), C(~/.kube/config),
        and the service account of the pod that the module runs in.
    type: raw
  context:
    description: The kubeconfig's context. Falls back to E(K8S_AUTH_CONTEXT), then to the current one.
    type: str
  host:
    description: The URL of the API server. Falls back to E(K8S_AUTH_HOST).
    type: str
  api_key:
    description: A bearer token. Falls back to E(K8S_AUTH_API_KEY).
    type: str
  ca_cert:
    description: The path of the API server's CA certificate. Falls back to E(K8S_AUTH_SSL_CA_CERT).
    type: path
  validate_certs:
    description:
      - Whether to verify the API server's certificate. Falls back to E(K8S_AUTH_VERIFY_SSL).
      - It is verified unless this or the kubeconfig says otherwise.
    type: bool
requirements:
  - Python 3.10 or newer
  - kubernetes 30 to 37
"""

    HELM = r"""
options:
  helm_binary:
    description: The path of C(helm), if it is not on the E(PATH).
    type: path
requirements:
  - Helm 3.13 or newer, or Helm 4
"""
