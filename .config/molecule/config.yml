---
# What every scenario in tests/molecule/ starts from. They share the cluster of tests/cluster/, which is up
# before molecule starts, so none creates or destroys anything and each tidies up in cleanup.yml.
prerun: false
dependency:
  enabled: false
ansible:
  cfg:
    defaults:
      gathering: explicit
      internal_poll_interval: 0.02  # as in tests/ansible.cfg
  executor:
    args:
      ansible_playbook:
        - --inventory=${UPKEEP_TEST_INVENTORY}
scenario:
  test_sequence: [prepare, converge, idempotence, side_effect, verify, cleanup]
