# shellcheck shell=sh
# Arguments: make or remove, and a folder for the target's programs. /tmp often allows none to run.
if [ "$1" = make ]; then
  # Those of killed runs.
  find "${2%/*}" -maxdepth 1 -name 'upkeep-preflight.*' -mmin +60 -exec rm -rf {} +
  section made
  mkdir -m 700 "$2" 2>&1 || section failed
else
  rm -rf "$2"
fi
