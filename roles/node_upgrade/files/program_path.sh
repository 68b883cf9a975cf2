# shellcheck shell=sh

# Prints where a program is. One that the host lacks belongs beside the kubelet, whose unit says where that is.
program_path() {
  if [ "$1" = kubelet ]; then echo "$KUBELET"; else command -v "$1" || echo "${KUBELET%/*}/$1"; fi
}
