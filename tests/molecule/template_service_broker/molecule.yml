---
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${UPKEEP_TEST_INVENTORY}
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
scenario:
  test_sequence: [prepare, converge, idempotence, verify, side_effect, cleanup]
