---
# The libraries that the collection needs. The collection itself comes with each project sync.
version: 3
images:
  base_image:
    name: redhat/ubi9:latest
dependencies:
  python_interpreter:
    package_system: python3.11
    python_path: /usr/bin/python3.11
  ansible_core:
    # For RHEL 7 hosts (OpenShift 3.11), use ansible-core~=2.16.0.
    package_pip: ansible-core~=2.19.0
  ansible_runner:
    package_pip: ansible-runner
  python: ../../requirements.txt
  system:
    - git-core [platform:rpm]
    - openssh-clients [platform:rpm]
