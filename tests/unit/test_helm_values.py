import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain import values

scalars = st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["x", "y"])
names = st.sampled_from("abc")


def branches(children):
    named = st.dictionaries(names, st.dictionaries(names, children, max_size=2)).map(
        lambda items: [{"name": name, **fields} for name, fields in items.items()]
    )
    return st.dictionaries(names, children) | named | st.lists(scalars, max_size=2)


trees = st.dictionaries(names, st.recursive(scalars, branches, max_leaves=8))


@given(trees, trees)
def test_merging_is_settled_after_once(base, layer):
    once = values.merged(base, layer)
    assert values.same(values.merged(once, layer), once)
    assert values.same(values.merged(base, {}), base)


@given(trees, st.data())
def test_a_tree_splits_into_two_parts_that_hold_its_leaves(tree, data):
    leaves = dict(values.leaves(tree))
    chosen = {path for path in leaves if data.draw(st.booleans())}
    assert dict(values.leaves(values.only(tree, chosen))) == {path: leaves[path] for path in chosen}
    assert dict(values.leaves(values.without(tree, chosen))) == {path: leaves[path] for path in leaves.keys() - chosen}


@pytest.mark.parametrize(
    ("key", "base", "layer", "result"),
    [
        (
            "items",
            [{"name": "a", "x": 1}, {"name": "b"}],
            [{"name": "a", "y": 2}],
            [{"name": "a", "x": 1, "y": 2}, {"name": "b"}],
        ),
        ("items", [{"name": "a"}], [], []),
        ("items", [{"key": "a"}], [{"key": "b"}], [{"key": "b"}]),
        ("extraVolumes", [{"name": "a", "emptyDir": {}}], [{"name": "a", "nfs": {}}], [{"name": "a", "nfs": {}}]),
        (
            "mounts",
            [{"name": "shm", "mountPath": "/dev/shm"}],
            [{"name": "nfs", "mountPath": "/a"}, {"name": "nfs", "mountPath": "/b"}],
            [
                {"name": "shm", "mountPath": "/dev/shm"},
                {"name": "nfs", "mountPath": "/a"},
                {"name": "nfs", "mountPath": "/b"},
            ],
        ),
    ],
)
def test_lists_of_named_items_merge_by_name(key, base, layer, result):
    assert values.merged({key: base}, {key: layer}) == {key: result}


@pytest.mark.parametrize(
    "old",
    [
        values.at("registry.password", "s3cret"),
        values.at("hub.config.OAuth.client_secret", "s3cret"),
        values.at("hub.config.CryptKeeper.keys", ["s3cret"]),
        values.at("hub.db.url", "postgresql://hub:s3cret@db/hub"),
        values.at("singleuser.extraEnv.ANYTHING", "s3cret"),
        values.at("hub.extraConfig.mine", "x = 's3cret'"),
        values.at("containers", [{"name": "a", "env": [{"name": "B", "value": "s3cret"}]}]),
        values.at("accounts", [{"user": "a", "password": "s3cret"}]),
    ],
)
def test_a_secret_shows_on_neither_side_of_a_diff(old):
    before, after = values.differences(old, {"replicas": 2})
    assert "********" in before
    assert "s3cret" not in before + "".join(values.differences({}, old))
    assert after == "replicas: 2"


def test_a_diff_shows_what_is_no_secret():
    tree = {
        "extraTolerations": [{"key": "nvidia.com/gpu"}],
        "image": {"tag": "1.2"},
        "volumes": [{"name": "shm", "size": "1Gi"}],
    }
    assert values.differences({}, tree)[1].splitlines() == [
        'extraTolerations: [{"key": "nvidia.com/gpu"}]',
        'image.tag: "1.2"',
        'volumes[shm].size: "1Gi"',
    ]
