---
# It leaves the cluster on the newer version, so it runs last.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${UPKEEP_TEST_INVENTORY}
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
scenario:
  test_sequence: [prepare, side_effect, converge, idempotence, verify, cleanup]
