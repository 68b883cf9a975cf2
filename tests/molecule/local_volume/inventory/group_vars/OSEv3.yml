---
local_volume_provisioner_image: upkeep.test/local-provisioner:v1
local_volume_diskmaker_image: upkeep.test/local-diskmaker:v1
local_volume_rollout_options: {soak: 0, max_unavailable: 100%}
