"""Runs ansible-playbook against the lab, and tells for each task what it returned and what the server saw."""

import itertools
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

from lab.paths import ROOT

COLLECTION = "gpu_commons.binderhub"


class Unsafe(str):
    """Text that a user has marked `!unsafe`, so that Ansible does not template it."""


class Dumper(yaml.SafeDumper):
    pass


Dumper.add_representer(Unsafe, lambda dumper, text: dumper.represent_scalar("!unsafe", str(text), '"'))
Dumper.add_multi_representer(Path, lambda dumper, path: dumper.represent_str(str(path)))


def write_yaml(path, content):
    path.write_text(yaml.dump(content, Dumper=Dumper, sort_keys=False))
    return path


def task(module, check=False, environment=None, **options):
    return {f"{COLLECTION}.{module}": options, "check_mode": check, "environment": environment or {}}


@dataclass
class Result:
    name: str
    failed: bool
    data: dict
    warnings: list
    requests: list

    def __getitem__(self, key):
        assert not self.failed, self.data
        return self.data[key]

    @property
    def changed(self):
        return self["changed"]

    @property
    def writes(self):
        return [(request.verb, request.resource, request.name) for request in self.requests if request.is_write]

    @property
    def diff(self):
        return "".join(f"{part['before']}=>\n{part['after']}" for part in self["diff"])

    @property
    def error(self):
        assert self.failed, self.data
        assert "Traceback" not in str(self.data)
        return self.data["msg"]

    def assert_refused(self, *words):
        assert [word for word in words if word not in self.error] == [], self.error
        assert self.writes == []

    def assert_unchanged(self):
        assert (self.changed, self.writes) == (False, []), self.data

    def assert_warned(self, *words):
        assert any(all(word in warning for word in words) for warning in self.warnings), self.warnings


@dataclass
class Run:
    status: int
    output: str
    results: list

    def __getitem__(self, name):
        found = [result for result in self.results if result.name == name]
        assert found, self.output
        return found[-1]

    @property
    def failure(self):
        assert self.status != 0, self.output
        return next(result for result in self.results if result.failed)


class Ansible:
    def __init__(self, lab, folder):
        self.lab, self.folder = lab, folder
        self._numbers = itertools.count()

    def tasks(self, *tasks, flags=()):
        """Runs all of them in one playbook, whether or not some fail."""
        run = self.run(self.playbook_of(tasks), "-i", "localhost,", *flags)
        assert len(run.results) == len(tasks), run.output
        self.output = run.output
        return run.results

    def module(self, module, **options):
        return self.tasks(task(module, **options))[0]

    def playbook_of(self, tasks):
        play = {
            "hosts": "all",
            "connection": "local",
            "gather_facts": False,
            "ignore_errors": True,
            "vars_files": [ROOT / "playbooks" / "vars" / "controller.yml"],
            "tasks": list(tasks),
        }
        return write_yaml(self.folder / f"play-{next(self._numbers)}.yml", [play])

    def playbook(self, name, *flags, **variables):
        """One of the collection's playbooks, on an inventory that holds only these variables."""
        inventory = write_yaml(self.folder / "hosts.yml", {"clusters": {"hosts": {"lab": variables}}})
        return self.run(f"{COLLECTION}.{name}", "-i", inventory, *flags)

    def run(self, *arguments, environment=None):
        recorder = self.lab.record()
        results = self.folder / f"results-{next(self._numbers)}.jsonl"
        results.touch()
        recording = {
            "ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).parent / "callback_plugins"),
            "TEST_RESULTS": str(results),
            "TEST_AUDIT_LOG": str(recorder.log),
        }
        process = self.start(*arguments, environment=recording | (environment or {}))
        output = process.communicate()[0]
        lines = [json.loads(line) for line in results.read_text().splitlines()]
        ends = [line.pop("audit_length") for line in lines]
        spans = zip([recorder.start, *ends], ends, strict=False)
        found = [Result(**line, requests=recorder.requests(*span)) for line, span in zip(lines, spans, strict=True)]
        return Run(process.returncode, output, found)

    def start(self, *arguments, environment=None):
        return subprocess.Popen(
            [Path(sys.executable).with_name("ansible-playbook"), "--diff", *arguments],
            cwd=self.folder,
            env=self.lab.variables() | (environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
