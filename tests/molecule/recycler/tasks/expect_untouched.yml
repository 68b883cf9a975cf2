---
- name: Note the state before
  ansible.builtin.shell: "{{ snapshot }}" # noqa: command-instead-of-shell
  register: before
  changed_when: false

- name: Run the role
  ansible.builtin.import_role:
    name: upkeep.cluster.recycler
  check_mode: "{{ checking }}"

- name: The state is the same, and only check mode told of a change
  ansible.builtin.shell: "{{ snapshot }}" # noqa: command-instead-of-shell
  register: after
  changed_when: false
  failed_when: after.stdout != before.stdout or __recycler_activation.changed != checking
