from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler import masters


def seen_from(host, **more):
    return {"inventory_hostname": host, "ansible_play_hosts_all": ["m1", "m2", "m3"], "groups": {}, **more}


def test_the_others_are_the_groups_or_else_the_plays():
    assert masters.others(seen_from("m2")) == ["m1", "m3"]
    assert masters.others(seen_from("m2", groups={"masters": ["m2", "left-out"]})) == ["left-out"]


def test_only_masters_after_a_failed_one_stop():
    hostvars = {"m1": {}, "m2": {masters.ACTIVATION: {"failed": True}}, "m3": {}}
    stops = [masters.an_earlier_one_failed(seen_from(host, hostvars=hostvars)) for host in hostvars]
    assert stops == [False, False, True]


def test_an_unreachable_master_is_not_known_to_have_the_file():
    found = {"has": {"stat": {"exists": True}}, "lacks": {"stat": {"exists": False}}, "down": {"unreachable": True}}
    assert masters.without_file([{"item": name, **result} for name, result in found.items()]) == ["lacks", "down"]
