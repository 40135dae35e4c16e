import pytest
from hypothesis import settings

from lab.paths import reference

pytest.register_assert_rewrite("tests.support")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_folder():
    if reference("") is None:
        pytest.skip("GPU_COMMONS_REFERENCE does not name the vendors' schemas; .ci/run insists on them")
    return reference("")
