"""Properties of the layout, from any hand-made start and through any series of intents."""

from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.config_layout import Layout, arrange
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.plugin_config import MISSING, PluginConfig
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._domain.sharing import Intent, Pool, Sharing, Wanted
from ansible_collections.gpu_commons.binderhub.plugins.module_utils._errors import GpuCommonsError

NODES = ["n1", "n2", "n3", "n4"]
keys = st.sampled_from(["any", "default", "a", "b"])
counts = st.sampled_from([2, 4])
sharings = st.just(Sharing()) | st.builds(Sharing, st.just("time-slicing"), counts, st.booleans(), st.booleans())
configs = sharings.map(PluginConfig.read({"flags": {"failOnInitError": False}}).with_sharing)
wishes = st.just(Wanted("none")) | st.builds(Wanted, st.just("time-slicing"), counts, st.none() | st.booleans())


@st.composite
def hand_made(draw):
    active = draw(st.booleans())
    data = draw(st.dictionaries(keys, configs | st.just(PluginConfig.unreadable("not YAML")))) if active else {}
    return Layout(
        active,
        draw(st.none() | keys) if active else None,
        data,
        {},
        draw(st.dictionaries(st.sampled_from(NODES), keys)),
    )


@st.composite
def intents(draw):
    pool_of = draw(st.none() | st.dictionaries(st.sampled_from(NODES), st.sampled_from(["a", "b"])))
    if pool_of is None:
        return Intent(draw(wishes), None), {}
    pools = [Pool(name, draw(wishes), None, None) for name in sorted(set(pool_of.values()))]
    return Intent(draw(st.none() | wishes), pools), pool_of


@given(hand_made(), st.lists(intents(), min_size=1, max_size=3))
def test_the_intent_is_met_once_and_for_all_and_hand_made_keys_stay(start, series):
    now = start
    for intent, pool_of in series:
        try:
            arrangement = arrange(now, intent, NODES, pool_of)
        except GpuCommonsError:
            # Only a broken set-up that the intent does not cover may be refused.
            assert any(now.config(key).problem for key in (now.default_key, *now.labels.values()))
            return
        layout = arrangement.layout
        wanted = {pool.name: pool.wanted for pool in intent.pools or []} | {"default": intent.default}

        for node, pool in arrangement.managed.items():
            assert wanted[pool] is None or wanted[pool].is_met_by(layout.config_of(node).sharing)
        for node in set(NODES) - set(arrangement.managed):
            assert layout.config_of(node).sharing == now.config_of(node).sharing
        assert all(layout.config_of(node) is not MISSING for node in NODES)
        assert layout == now or not layout.active or layout.default_key in layout.configs
        assert start.configs.items() <= layout.configs.items()
        assert not set(start.configs) & set(layout.own_keys)
        assert arrange(layout, intent, NODES, pool_of).layout == layout
        now = layout
