Name: %{program}
Version: %{program_version}
Release: 150500.1.1
Summary: A program of Kubernetes
License: Apache-2.0
# rpm does not know what Debian has installed.
AutoReqProv: no

%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w1.zstdio

%description
%{summary}

%install
install -D %{binaries}/%{name} %{buildroot}/usr/bin/%{name}

%files
/usr/bin/%{name}
