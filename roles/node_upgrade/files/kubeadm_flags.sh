# shellcheck shell=sh
# Changes nothing: with --help, kubeadm only parses its flags.
# Arguments: the program, and for each flag 1 and a word, or 2 and two words.
kubeadm=$1
shift
for subcommand in apply node; do
  section help $subcommand
  "$kubeadm" upgrade $subcommand --help || exit
done

ask() {
  for subcommand in apply node; do
    said=$("$kubeadm" upgrade $subcommand --help "$@" 2>&1) || { section refused $subcommand "$number" && echo "$said"; }
  done
}

number=0
while [ $# != 0 ]; do
  if [ "$1" = 1 ]; then ask "$2"; else ask "$2" "$3"; fi
  shift $(($1 + 1))
  number=$((number + 1))
done
