---
# The libraries and the program that the collection needs. The collection itself comes with each project sync.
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
additional_build_steps:
  append_final:
    - ARG HELM_VERSION=3.19.0
    - ARG TARGETARCH=amd64
    - >-
      RUN cd /tmp && archive=helm-v$HELM_VERSION-linux-$TARGETARCH.tar.gz
      && curl -fsS --remote-name-all https://get.helm.sh/$archive https://get.helm.sh/$archive.sha256sum
      && sha256sum --check $archive.sha256sum
      && tar -xzf $archive -C /usr/local/bin --strip-components=1 linux-$TARGETARCH/helm
      && rm $archive $archive.sha256sum
