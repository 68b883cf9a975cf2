---
argument_specs:
  main:
    short_description: Drain and upgrade one node
    description:
      - Follows the plan of the role C(preflight), whose variables it shares. Run it with C(serial).
      - The entry C(download) must have run, and every control plane must be upgraded.
    options: {}
  download:
    short_description: Download what a host will install
    description: Run it on all hosts at once, after the role C(preflight). It installs and restarts nothing.
    options: {}
