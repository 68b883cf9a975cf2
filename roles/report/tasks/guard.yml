---
# Every play of the collection calls its roles through this, so that a failure is handled in one place.
- name: Run a role, and report its failure
  vars:
    __report_follows: true
  block:
    - name: Run the role
      ansible.builtin.import_role:
        name: "{{ __report_role }}"
        tasks_from: "{{ __report_entry | default('main') }}"
        rolespec_validate: false # the actions check the same, and print no task for it
  rescue:
    - name: Report the failure
      ansible.builtin.import_tasks: failure.yml
