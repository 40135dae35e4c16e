import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain import (
    objects,
    pods,
    selectors,
    typed,
    versions,
)
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.sharing import Pool, Wanted
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._errors import BadOptionError, GpuCommonsError
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._marks import read_record

GIB = 1024**3


def count(option, value):
    return typed.whole_number(option, value, 1, 1000)


@pytest.mark.parametrize(
    ("read", "spellings", "meaning"),
    [
        (count, [4, "4", " 4\n", 4.0, "4.0", "+4", "\uff14"], 4),
        (typed.memory_bytes, ["8G", "8Gi", "8 GiB", "8gb", "8192Mi", "8\u00a0GB", "8192 M"], 8 * GIB),
        (typed.memory_bytes, ["1.5Gi", "1536MiB"], 3 * GIB // 2),
        (typed.cpu_cores, [1.5, "1.5", "1500m", " 1500 m "], 1.5),
        (typed.seconds, [14400, "14400", "4h", "4 hours", "240min", "14400s"], 14400),
    ],
)
def test_spellings_of_one_value(read, spellings, meaning):
    assert [read("option", spelling) for spelling in spellings] == [meaning] * len(spellings)


@pytest.mark.parametrize(
    ("read", "values"),
    [
        (count, [0, -1, 2.5, "four", True, 1001, "1.000", "1,000", [4], "9" * 5000]),
        (typed.memory_bytes, [8, "8", "512m", "0Gi", "-1Gi", "8,5G", "1Ki"]),
        (typed.cpu_cores, [0, "0m", "2 cores", "1,5", "1500M", True]),
        (typed.seconds, ["-1", "0.5", "500ms", "4 fortnights", True]),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(read, values):
    for value in values:
        with pytest.raises(BadOptionError, match=r"^the_option: "):
            read("the_option", value)


@given(
    st.sampled_from([count, typed.memory_bytes, typed.cpu_cores, typed.seconds, selectors.parse]),
    st.text() | st.floats(),
)
def test_no_input_gives_another_error_than_ours(read, value):
    try:
        assert read("option", value) is not None
    except BadOptionError as error:
        assert error.remedy  # noqa: PT017


@pytest.mark.parametrize(
    "word", ["time-slicing", "time-sharing", "TIME_SHARING", "timeSlicing", " time\u2011slicing ", "Time slicing"]
)
def test_spellings_of_time_slicing(word):
    assert Wanted.from_options({"strategy": word, "sessions_per_gpu": 2}) == Wanted("time-slicing", 2)


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        ({"team": "vision", "fast": True, "rack": 7}, True),
        ("team=vision, rack==7", True),
        ("team in (audio, vision),!spot,fast", True),
        ("zone!=a,zone notin (b)", True),
        ("team notin (vision)", False),
        ("team=vision,spot", False),
        ("team=", False),
    ],
)
def test_selectors(selector, matches):
    labels = {"team": "vision", "fast": "true", "rack": "7"}
    assert all(item.matches(labels) for item in selectors.parse("selector", selector)) is matches


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"name": "default", "nodes": ["a"]}, "cannot name a pool"),
        ({"name": "my pool", "nodes": ["a"]}, "cannot name a pool"),
        ({"nodes": ["a"], "strategy": None}, "has no strategy"),
        ({"nodes": ["a"], "strategy": None, "sessions_per_gpu": 2}, "without a strategy"),
        ({}, "either nodes or a selector"),
        ({"nodes": ["a"], "selector": "x"}, "either nodes or a selector"),
        ({"nodes": []}, "names no node"),
        ({"selector": {}}, "is empty"),
        ({"selector": "a b c"}, "cannot be read"),
        ({"selector": "nvidia.com/gpu.replicas=1"}, "sharing itself changes"),
    ],
)
def test_bad_pools(options, words):
    with pytest.raises(BadOptionError, match=words):
        Pool.from_options({"name": "big", "strategy": "none"} | options).members({"a": {}}, {})


def test_quantities_and_sidecars_are_counted_as_kubernetes_does():
    assert [objects.quantity(text) for text in ("1k", "7800m", "32Gi", "1e3", None)] == [
        1000,
        objects.quantity("7.8"),
        32 * GIB,
        1000,
        0,
    ]

    def asking(slots, **more):
        return {"resources": {"limits": {"nvidia.com/gpu": str(slots), "cpu": "1"}}, **more}

    spec = {
        "nodeName": "n",
        "initContainers": [asking(1, restartPolicy="Always"), asking(3)],
        "containers": [asking(1), asking(1)],
    }
    assert pods.holders({"metadata": {"namespace": "a", "name": "b"}, "spec": spec}) == [
        pods.Holder("a/b", "n", "nvidia.com/gpu", 4)
    ]


def test_chart_versions():
    rising = [
        "0.9.0",
        "1.0.0-0.dev.git.3506.hb",
        "1.0.0-0.dev.git.3941.h9",
        "1.0.0-0.dev.git.10000.ha",
        "1.0.0-rc.1",
        "v1.0.0",
        "1.10.0",
    ]
    for position, version in enumerate(rising):
        assert [other for other in rising if versions.is_older(other, version)] == rising[:position]
        assert versions.split_chart(f"k8s-2-chart-{version}") == ("k8s-2-chart", version)


@pytest.mark.parametrize(
    ("text", "words"), [('{"format": 2}', "Upgrade the collection"), ("[1]", "damaged"), ("{", "damaged")]
)
def test_a_record_that_cannot_be_read_whole_is_refused(text, words):
    with pytest.raises(GpuCommonsError, match=words):
        read_record(text, "a place")
