---
namespace: upkeep
name: cluster
version: 0.2.0
readme: README.md
authors:
  - The upkeep.cluster contributors
description: Kubernetes and OpenShift upgrades, and DaemonSet rollouts, that are verified node by node.
license:
  - GPL-3.0-or-later
tags:
  - infrastructure
  - kubernetes
  - openshift
  - upgrade
# Galaxy's tools insist on a URL. The collection is not published, so this one is a reserved name.
repository: https://example.org/upkeep/cluster
# Stays empty, so that one tarball installs in an air gap.
dependencies: {}
build_ignore:
  - .*
  - "*.tar.gz"
  - "*/__pycache__"
  - "*/.*"
  - "*/upkeep-reports"
  - CONTRIBUTING.md
  - Makefile
  - build
  - collections
  - pyproject.toml
  - requirements-dev.txt
  - tests
  - upkeep-reports
