import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._actions.arguments import validated

SPEC = {"soak": {"type": "int", "default": 10}, "api_key": {"type": "str", "no_log": True}}


def test_values_get_their_types_and_defaults():
    assert validated({"soak": "3"}, SPEC)["soak"] == 3
    assert validated({}, SPEC)["soak"] == 10


def test_an_unknown_option_is_called_unsupported():
    with pytest.raises(UpkeepError, match=r"^web: Unsupported parameters: template\. Supported .*: api_key, soak"):
        validated({"template": "web.j2"}, SPEC, "web: ")


def test_a_secret_value_in_the_wrong_option_is_not_quoted():
    with pytest.raises(UpkeepError, match="soak") as refused:
        validated({"api_key": "hunter2hunter2", "soak": "hunter2hunter2"}, SPEC)
    assert "hunter2" not in str(refused.value)
