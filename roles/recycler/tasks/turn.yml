---
# Every host of the play passes through here once for each master, so the next turn starts when this one has ended.
- name: Stop after a failed master, also where the caller has rescued it
  ansible.builtin.fail:
    msg: This master was not restarted, because the recycler failed on an earlier one.
  when:
    - inventory_hostname == __recycler_turn
    - >-
      ansible_play_hosts_all[:ansible_play_hosts_all.index(inventory_hostname)] | map('extract', hostvars)
      | map(attribute='__recycler_activation', default={}) | select('failed') | list | length > 0

- name: Take the turn of {{ __recycler_turn }}
  ansible.builtin.import_tasks: activate.yml
  when: inventory_hostname == __recycler_turn
