"""What is stated twice must agree: docs and argument specs, roles and modules."""

import importlib
import re

import pytest
import yaml

from ansible_collections.gpu_commons.binderhub.plugins.filter.binderhub_values import binderhub_values
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.variables import near_misses
from lab.paths import ROOT

PLUGINS = "ansible_collections.gpu_commons.binderhub.plugins"
MODULES = [
    importlib.import_module(f"{PLUGINS}.modules.{path.stem}") for path in sorted(ROOT.glob("plugins/modules/[a-z]*.py"))
]
ROLES = sorted((ROOT / "roles").iterdir())


def documented_options(module):
    documentation = yaml.safe_load(module.DOCUMENTATION)
    options = documentation.get("options", {})
    for fragment in documentation.get("extends_documentation_fragment", []):
        name, _dot, part = fragment.removeprefix("gpu_commons.binderhub.").partition(".")
        fragments = importlib.import_module(f"{PLUGINS}.doc_fragments.{name}").ModuleDocFragment
        options |= yaml.safe_load(getattr(fragments, part.upper() or "DOCUMENTATION"))["options"]
    return options


def essentials(options):
    return {
        name: {
            key: list(option[key]) if key == "choices" else option[key]
            for key in ("type", "elements", "default", "choices", "required")
            if key in option
        }
        | essentials(option.get("options") or option.get("suboptions") or {})
        for name, option in options.items()
    }


def variables_of(role):
    specs = yaml.safe_load((role / "meta" / "argument_specs.yml").read_text())["argument_specs"]
    return {name: option for entry_point in specs.values() for name, option in entry_point["options"].items()}


@pytest.mark.parametrize(
    "module",
    [module for module in MODULES if hasattr(module, "main")],
    ids=lambda module: module.__name__.split(".")[-1],
)
def test_a_module_documents_the_options_that_it_takes(module):
    assert essentials(documented_options(module)) == essentials(module.OPTIONS)
    for example in yaml.safe_load(module.EXAMPLES):
        given = example.get(f"gpu_commons.binderhub.{module.__name__.split('.')[-1]}") or {}
        assert set(given) <= set(module.OPTIONS)


@pytest.mark.parametrize("role", ROLES, ids=lambda role: role.name)
def test_a_role_uses_the_variables_that_it_lists_and_no_others(role):
    listed = variables_of(role)
    text = "".join(path.read_text() for folder in ("tasks", "vars") for path in role.glob(f"{folder}/*.yml"))
    used = set(re.findall(rf"(?<![\w.]){role.name}_\w+", text)) - {f"{role.name}_result"}
    assert used <= set(listed)
    assert {name for name, option in listed.items() if len(option.get("choices", "many")) > 1} <= used
    defaults = yaml.safe_load((role / "defaults" / "main.yml").read_text())
    plain_defaults = {name: value for name, value in defaults.items() if "{{" not in str(value)}
    assert plain_defaults == {name: option["default"] for name, option in listed.items() if "default" in option}


def test_only_names_that_nearly_match_count_as_misspelt():
    valid = variables_of(ROOT / "roles" / "binderhub")
    defined = [
        "binderhub_result",
        "binderhub_admins",
        "vault_binderhub_registry_password",
        "hub_host",
        "binderhub_host",
    ]
    misspelt = {
        "binderhub_sesion_cpu": "binderhub_session_cpu",
        "BinderHub_host": "binderhub_host",
        "bindrhub_adopt": "binderhub_adopt",
    }
    assert near_misses([*defined, *misspelt], valid, ["binderhub_"]) == misspelt


@pytest.mark.parametrize("role", ROLES, ids=lambda role: role.name)
def test_each_variable_with_its_last_letter_missing_is_caught(role):
    valid = variables_of(role)
    misspelt = [name[:-1] for name in valid]
    assert sorted(near_misses(misspelt, valid, [f"{role.name}_"])) == sorted(misspelt)


def test_the_filter_takes_each_of_the_roles_variables():
    unset = {name.removeprefix("binderhub_"): "" for name in variables_of(ROOT / "roles" / "binderhub")}
    del unset["values_files"]
    capacity = [{"id": "default", "resources": {"nvidia.com/gpu": 1}, "slots": 4}]
    assert binderhub_values(capacity, unset) == binderhub_values(capacity)


def test_links_in_the_manual_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
