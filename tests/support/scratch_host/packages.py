"""Small stand-ins for Kubernetes' packages on a scratch host, in a repository for each minor version."""

from ..paths import NEW, OLD
from ..upgrade.packages import PROGRAMS, minor_folder

NAMES = " ".join(PROGRAMS)


def files_of(program, version, environment_file):
    """As in the real packages, the kubelet has a unit and a file for the admin, and kubeadm a drop-in."""
    files = {f"/usr/bin/{program}": f"#!/bin/sh\necho v{version}\n", f"/usr/share/{program}/{version}": "notes\n"}
    if program == "kubelet":
        files |= {"/lib/systemd/system/kubelet.service": f"# {version}\n", environment_file: f"# {version}\n"}
    if program == "kubeadm":
        files["/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf"] = f"# {version}\n"
    return files


class Manager:
    """Installs the old version, and keeps it from being upgraded by accident."""

    def __init__(self, host):
        self.host = host
        self.set_up()
        for version in (OLD, NEW):
            self.publish(version)
        self.install_old()

    def folder(self, version):
        return f"/srv/{minor_folder(version)}/{self.name}"

    def lay_out(self, program, version):
        self.host("rm -rf /tmp/tree")
        files = files_of(program, version, self.environment_file)
        for path, text in files.items():
            self.host.write(f"/tmp/tree{path}", text, "755" if "/bin/" in path else "644")
        return files


class Apt(Manager):
    name, environment_file = "apt", "/etc/default/kubelet"

    def set_up(self):
        self.host("mkdir -p /etc/apt/sources.list.d /etc/apt/apt.conf.d /etc/apt/preferences.d")
        # With a database of its own, dpkg is quick.
        self.host("rm -r /var/lib/dpkg; mkdir -p /var/lib/dpkg/info /var/lib/dpkg/updates; : >/var/lib/dpkg/status")

    def publish(self, version, postinst="true"):
        folder = self.folder(version)
        self.host(f"rm -rf {folder}; mkdir -p {folder}")
        for program in PROGRAMS:
            control = f"Package: {program}\nVersion: {version}-1.1\nArchitecture: all\nMaintainer: t\nDescription: t\n"
            if self.environment_file in self.lay_out(program, version):
                self.host.write("/tmp/tree/DEBIAN/conffiles", f"{self.environment_file}\n")
                self.host.write("/tmp/tree/DEBIAN/postinst", f"#!/bin/sh\n{postinst}\n", "755")
            self.host.write("/tmp/tree/DEBIAN/control", control)
            self.host(
                "cd /tmp/tree; find lib usr -type f -exec md5sum {} + >DEBIAN/md5sums || true;"
                f"cd {folder}; file={program}.deb; dpkg-deb -Znone --build /tmp/tree $file; sum=$(sha256sum <$file);"
                "printf 'Filename: %s\\nSize: %s\\nSHA256: %.64s\\n\\n' $file $(wc -c <$file) ${sum% *}"
                " | cat /tmp/tree/DEBIAN/control - >>Packages"
            )

    def address(self, version):
        return f"copy:{self.folder(version)}/"

    def install_old(self):
        self.host.write("/etc/apt/sources.list.d/kubernetes.list", f"deb [trusted=yes] {self.address(OLD)} /\n")
        self.host(f"apt-get -qq update; apt-get -qqy install {NAMES}; apt-mark hold {NAMES}; apt-get clean")

    def remove(self, name):
        self.host(f"dpkg --force-hold --purge {name}")

    def database(self):
        """Versions, holds, files, and those that differ from the package's."""
        return self.host(
            "dpkg-query -W -f '${Package} ${Status} ${Version}\\n' | grep -v not-installed;"
            "cat /var/lib/dpkg/info/*.list | sort -u; dpkg --audit; dpkg --verify"
        )


class Dnf(Manager):
    name, environment_file = "dnf", "/etc/sysconfig/kubelet"

    def __init__(self, host, debs):
        self._debs = debs
        super().__init__(host)

    def set_up(self):
        self.host(
            "dpkg-query -W -f '${db:Status-Status} ${Package}\\n' >/tmp/installed;"
            f"for file in {self._debs}/*.deb; do name=${{file##*/}};"
            '  grep -Fqx "installed ${name%%_*}" /tmp/installed ||'
            "  dpkg-deb --fsys-tarfile $file | tar -x --keep-directory-symlink -C /; done;"
            "rm /usr/lib/python3/dist-packages/dnf-plugins/local.py"
        )
        self.host.write("/etc/rpm/macros", "%_dbpath /var/lib/rpm\n%__os_install_post %{nil}\n")
        self.host.write("/etc/dnf/vars/releasever", "9\n")
        self.host.write("/etc/dnf/dnf.conf", "[main]\nbest=True\nskip_if_unavailable=False\n")

    def publish(self, version):
        for program in PROGRAMS:
            files = self.lay_out(program, version)
            listed = [f"%config(noreplace) {path}" if path.startswith("/etc") else path for path in files]
            spec = [f"Name: {program}", f"Version: {version}", "Release: 1.1", "Summary: t", "License: t"]
            spec += ["AutoReqProv: no", "%description", "%install", "cp -a /tmp/tree/. %{buildroot}", "%files", *listed]
            self.host.write("/tmp/spec", "\n".join(spec))
            self.host(f"rpmbuild --quiet -bb -D '_rpmdir {self.folder(version)}' /tmp/spec")
        self.host(f"createrepo_c --quiet {self.folder(version)}")

    def install_old(self):
        repository = f"[kubernetes]\nbaseurl=file://{self.folder(OLD)}\ngpgcheck=0\nexclude={NAMES}\n"
        self.host.write("/etc/yum.repos.d/kubernetes.repo", repository)
        self.host(f"dnf -qy install --disableexcludes=all {NAMES}; dnf -q versionlock add kubelet kubeadm")

    def remove(self, name):
        self.host(f"rpm -e {name}")

    def database(self):
        return self.host(
            "rpm -qa | sort; rpm -qal | sort; rpm -Va | sort; grep ^kube /etc/dnf/plugins/versionlock.list | sort"
        )
