"""What an administrator or a user does to the cluster without the collection."""

import json
import subprocess

import yaml

from lab import sessions
from lab.api import NODES, apps, core, pod_path
from lab.gpu_operator import CONFIG_LABEL, GFD, NAMESPACE, PLUGIN, POLICY
from lab.tools import program
from lab.waiting import until

GPU = "nvidia.com/gpu"
CONFIG_MAPS = core(NAMESPACE, "configmaps")
HAND_MADE = "time-slicing-config-all"
RBAC = "/apis/rbac.authorization.k8s.io/v1"


def config(replicas, strategy="timeSlicing", flags=None, **switches):
    sharing = {strategy: {**switches, "resources": [{"name": GPU, "replicas": replicas}]}}
    return yaml.safe_dump({"version": "v1", **({"flags": flags} if flags else {}), "sharing": sharing})


def each_node(slots, resource=GPU):
    return {f"gpu-{number}": {resource: slots} for number in (1, 2, 3)}


class ByHand:
    def __init__(self, lab):
        self.lab, self.api = lab, lab.api

    def share(self, keys, expect, default="any", labels=None):
        """The usual manual steps: a ConfigMap, labels, and a patch of the ClusterPolicy."""
        self.api.create(CONFIG_MAPS, {"metadata": {"name": HAND_MADE}, "data": keys})
        for node, key in (labels or {}).items():
            self.label(node, {CONFIG_LABEL: key})
        self.api.patch(POLICY, {"spec": {"devicePlugin": {"config": {"name": HAND_MADE, "default": default}}}})
        until(lambda: all(len(pod["spec"]["containers"]) == 2 for pod in self.operands()), "the operator's rollout")
        self.restart(PLUGIN, GFD, expect=expect)

    def edit(self, **keys):
        self.api.patch(f"{CONFIG_MAPS}/{self.policy_config()['name']}", {"data": keys})

    def restart(self, *daemon_sets, expect):
        for name in daemon_sets:
            self.api.delete(core(NAMESPACE, "pods"), labelSelector=f"app={name}")

        def settled():
            pods = self.operands()
            running = len(pods) == 2 * len(expect) and all(pod["status"]["phase"] == "Running" for pod in pods)
            return running and self.lab.slots() == expect and (GFD not in daemon_sets or self._labels_agree(expect))

        until(settled, f"the slots {expect}")

    def _labels_agree(self, expect):
        labels = {node: self.labels(node) for node in expect}
        return all(
            int(labels[node][f"{GPU}.replicas"]) * int(labels[node][f"{GPU}.count"]) == sum(slots.values())
            for node, slots in expect.items()
        )

    def label(self, node, labels):
        self.api.patch(f"{NODES}/{node}", {"metadata": {"labels": labels}})

    def labels(self, node):
        return self.api.get(f"{NODES}/{node}")["metadata"]["labels"]

    def policy_config(self):
        return self.api.get(POLICY)["spec"]["devicePlugin"].get("config")

    def configs(self):
        return self.api.get(f"{CONFIG_MAPS}/{self.policy_config()['name']}")["data"]

    def config_of(self, node):
        return yaml.safe_load(self.configs()[self.labels(node).get(CONFIG_LABEL, self.policy_config()["default"])])

    def operands(self):
        return self.api.items(core(NAMESPACE, "pods"))

    def pod(self, name, node=None, slots=1, resource=GPU, init_slots=0):
        def container(name, count):
            return {"name": name, "image": "work", "resources": {"limits": {resource: count} if count else {}}}

        spec = {"containers": [container("main", slots)], "initContainers": [container("setup", init_slots)]}
        spec["nodeSelector"] = {"kubernetes.io/hostname": node} if node else {}
        return sessions.settled(
            self.lab, self.api.create(core("default", "pods"), {"metadata": {"name": name}, "spec": spec})
        )

    def is_running(self, pod):
        now = self.api.find(pod_path(pod))
        return bool(now) and now["metadata"]["uid"] == pod["metadata"]["uid"] and now["status"]["phase"] == "Running"

    def pod_template(self, namespace, deployment):
        return self.api.get(f"{apps(namespace, 'deployments')}/{deployment}")["spec"]["template"]

    def helm(self, *arguments, values=None):
        command = [program("helm"), *arguments, *([] if values is None else ["--values", "-"])]
        run = subprocess.run(
            command, input=json.dumps(values), env=self.lab.variables(), capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr
        return run.stdout

    def values(self, name, namespace):
        return json.loads(self.helm("get", "values", name, "-n", namespace, "-o", "json"))

    def history(self, name, namespace):
        return [entry["status"] for entry in json.loads(self.helm("history", name, "-n", namespace, "-o", "json"))]

    def grant_guest(self, *rules):
        """Each rule is (verbs, resources). Returns the guest's kubeconfig."""
        self.api.delete(f"{RBAC}/clusterroles/guest")
        listed = [{"apiGroups": ["*"], "verbs": verbs.split(), "resources": kinds.split()} for verbs, kinds in rules]
        self.api.create(f"{RBAC}/clusterroles", {"metadata": {"name": "guest"}, "rules": listed})
        binding = {"roleRef": {"kind": "ClusterRole", "name": "guest"}, "subjects": [{"kind": "User", "name": "guest"}]}
        self.api.ensure(f"{RBAC}/clusterrolebindings", {"metadata": {"name": "guest"}, **binding})
        return self.lab.folder / "guest.kubeconfig"
