# The build context is put together by images.sh.
FROM upkeep.test/debian:12

# Mask whatever would act on the machine, its clock, its disks or its terminals.
RUN for unit in systemd-sysctl systemd-binfmt systemd-modules-load systemd-udevd \
      systemd-udev-trigger systemd-random-seed systemd-pstore systemd-remount-fs systemd-logind \
      systemd-timesyncd systemd-repart systemd-firstboot systemd-machine-id-commit \
      systemd-network-generator kmod-static-nodes modprobe@ getty@ serial-getty@ console-getty \
      container-getty@ getty-static e2scrub_reap haproxy; do \
      ln -sf /dev/null "/etc/systemd/system/$unit.service"; done \
 && for unit in getty.target fstrim.timer e2scrub_all.timer apt-daily.timer apt-daily-upgrade.timer \
      dpkg-db-backup.timer systemd-journald-audit.socket proc-sys-fs-binfmt_misc.automount \
      proc-sys-fs-binfmt_misc.mount dev-hugepages.mount sys-fs-fuse-connections.mount \
      sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount; do \
      ln -sf /dev/null "/etc/systemd/system/$unit"; done \
 && echo ReadKMsg=no >>/etc/systemd/journald.conf \
 && : >/etc/machine-id && rm -f /var/lib/dbus/machine-id \
 && : >/etc/apt/sources.list \
 && mkdir -p /etc/cni/net.d /etc/kubernetes/manifests

COPY entrypoint import-images runc-wrapper /usr/local/bin/
COPY *.service /etc/systemd/system/
COPY containerd.toml /etc/containerd/config.toml
COPY etcd-patch.yaml /kind/patches/etcd.yaml
COPY cni.json /kind/
RUN systemctl reenable containerd import-images kubelet && systemctl disable ssh

COPY release/bin/kubeadm release/bin/kubelet release/bin/kubectl /usr/bin/
COPY release/images /kind/images/
COPY release/version /kind/

ENV container=docker
STOPSIGNAL SIGRTMIN+3
ENTRYPOINT ["/usr/local/bin/entrypoint"]
