"""`upkeep_kubeconfig` is a path, a dictionary, or by mistake a file's text."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.access import kubeconfig_setting
from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.api_options import api_options
from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.variables import Variables


def setting_for(kubeconfig):
    master = {"upkeep_kubeconfig": kubeconfig, "inventory_dir": "/inventory"}
    variables = Variables(None, {"inventory_hostname": "localhost", "hostvars": {"master": master}}, "master")
    return kubeconfig_setting(api_options(variables), {})


@pytest.mark.parametrize("text", ["users:\n- token: secret\n", '{"token": "secret"}', ' {"token": "secret"}\n'])
def test_a_files_text_is_refused_and_not_quoted(text):
    with pytest.raises(UpkeepError, match="must be a path or a dictionary") as refusal:
        setting_for(text)
    assert "secret" not in refusal.value.message


@pytest.mark.parametrize(("given", "used"), [(" prod.conf\n", "/inventory/prod.conf"), ({"users": []}, {"users": []})])
def test_a_path_is_located_and_a_dictionary_kept(given, used):
    assert setting_for(given) == used
