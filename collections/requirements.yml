---
# AWX installs this file from a project's root, which lets this repository be the project for examples/awx/.
collections:
  - name: .
    type: dir
