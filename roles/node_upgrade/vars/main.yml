---
# Also right inside node_maintenance, where role_path is that role's.
__node_upgrade_tasks: "{{ role_path | dirname }}/node_upgrade/tasks"
