"""Patterns of repositories, such as `github.com/lab/course-*`, and the regular expressions that BinderHub needs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from ..._errors import BadOptionError
from ..objects import Json

GITHUB, GITLAB = "github.com", "gitlab.com"
_NOTHING = "(?!)"
# Gists inherit GitHub's settings, and every other provider those of RepoProvider.
_PROVIDERS = ("RepoProvider", "GistRepoProvider", "GitHubRepoProvider", "GitLabRepoProvider", "GitRepoProvider")


@dataclass(frozen=True)
class Pattern:
    """Covers a repository or a whole group of them. `*` stands for any part of one name."""

    host: str
    path: tuple[str, ...]

    @classmethod
    def read(cls, option: str, value: object) -> Pattern:
        text = re.sub(r"^https?://", "", str(value).strip()).strip("/").removesuffix(".git")
        first, *rest = text.split("/")
        host, path = (first, rest) if "." in first else (GITHUB, [first, *rest])
        if (
            not isinstance(value, str)
            or "" in path
            or ".*" in text
            or text.startswith("^")
            or (host == GITHUB and len(path) > 2)
        ):
            remedy = "Write it like github.com/lab or git.example.org/lab/course-*: no branch, no regular expression."
            raise BadOptionError(option, value, "is not a pattern of repositories", remedy)
        return cls(host.lower(), tuple(path))

    def __str__(self) -> str:
        return "/".join([self.host, *self.path])

    def url_regex(self) -> str:
        """For a session's `repo_url`."""
        return rf"(?!.*/\.\.)https?://{_names([self.host, *self.path], '/')}(\.git)?(/|$)"

    def spec_regexes(self) -> dict[str, str]:
        """By provider. A spec ends in `/<ref>`, and only GitHub's has plain slashes before that."""
        end = r"(\.git)?(%2F[^/]*)?/"
        no_way_up = r"(?![^/]*%2F(\.|%2E){2})"
        regexes = {"GitRepoProvider": f"{no_way_up}https?%3A%2F%2F{_names([self.host, *self.path], '%2F')}{end}"}
        if self.host == GITHUB:
            regexes["GitHubRepoProvider"] = _names((*self.path, "*", "*")[:2], "/") + r"(\.git)?/"
        if self.host == GITLAB:
            regexes["GitLabRepoProvider"] = no_way_up + _names(self.path or ["*"], "%2F") + end
        return regexes


def allow_list(patterns: Sequence[Pattern]) -> Json:
    """BinderHub's `config`. An empty list would allow all, so a provider with no pattern gets _NOTHING."""
    regexes = [pattern.spec_regexes() for pattern in patterns]
    return {
        provider: {"allowed_specs": [item[provider] for item in regexes if provider in item] or [_NOTHING]}
        for provider in (_PROVIDERS if patterns else ())
    }


def quotas(limits: Sequence[tuple[Pattern, int]]) -> Json:
    """BinderHub's `config`. Its last match wins, and our first."""
    config: Json = {}
    for pattern, quota in reversed(limits):
        for provider, regex in pattern.spec_regexes().items():
            config.setdefault(provider, {"spec_config": []})["spec_config"].append(
                {"pattern": regex, "config": {"quota": quota}}
            )
    return config


def _names(names: Sequence[str], separator: str) -> str:
    def literal(text: str) -> str:
        return re.escape(text if separator == "/" else quote(text, safe=""))

    return separator.join(r"[\w.~-]*".join(map(literal, name.split("*"))) for name in names)
