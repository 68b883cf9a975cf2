---
template_service_broker_install: false  # the demo installs the old broker as openshift-ansible did
local_volume_provisioner_image: upkeep.test/local-provisioner:v1
local_volume_diskmaker_image: upkeep.test/local-diskmaker:v1
log_agent_image: upkeep.test/busybox:1
