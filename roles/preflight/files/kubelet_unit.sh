# shellcheck shell=sh
# Changes nothing. Prints how the kubelet runs, and the files on disk from which systemd will start it next.
property() { systemctl show --property "$1" --value kubelet.service; }

pid=$(property MainPID)
section running program
readlink "/proc/${pid:-0}/exe"
section running command
tr '\0' '\n' <"/proc/${pid:-0}/cmdline"
section program on path
command -v kubelet

# systemd lists only the drop-ins that it has loaded, and the upgrade reloads it.
for file in $(property FragmentPath) $(property DropInPaths) \
  /etc/systemd/system/kubelet.service.d/*.conf /run/systemd/system/kubelet.service.d/*.conf \
  /usr/lib/systemd/system/kubelet.service.d/*.conf; do
  [ -f "$file" ] && section unit "$file" && cat "$file" || continue
  # shellcheck disable=SC2013 # systemd expands patterns too
  for variables in $(tr -d '\r' <"$file" | sed -n 's/^[[:space:]]*EnvironmentFile[[:space:]]*=[[:space:]]*-\{0,1\}//p'); do
    [ -f "$variables" ] && section environment "$variables" && cat "$variables"
  done
done
