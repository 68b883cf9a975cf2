---
__control_plane_upgrade_steps: "{{ __preflight_steps | mandatory('Run the role upkeep.cluster.preflight first.') }}"
