---
argument_specs:
  main:
    short_description: Upgrade the control plane of one master
    description:
      - Follows the plan of the role C(preflight), whose variables it shares. Run it with C(serial) 1.
      - The entry C(download) of the role C(node_upgrade) must have run before it.
    options: {}
