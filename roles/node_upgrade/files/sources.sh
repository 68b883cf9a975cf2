# shellcheck shell=sh
# Kubernetes has one repository for each minor version.

# Arguments: the version, and apt's or dnf's files. Of each server's sources only the nearest minor moves,
# and none if the version has its own: apt refuses two sources with one address and different keys.
move_sources() {
  minor=${1%.*}
  shift
  for file; do
    shift
    [ ! -f "$file" ] || set -- "$@" "$file"
  done
  awk -v wanted="${minor#*.}" '
    FNR == 1 || (FILENAME ~ /\.sources$/ && /^[ \t\r]*$/) || (FILENAME ~ /\.repo$/ && /^[ \t]*\[/) { stanza++ }
    tolower($0) ~ /^enabled[ \t]*[:=][ \t]*(no|false|off|0)/ { disabled[stanza] = 1 }
    {
      sub(/(^|[ \t])#.*|^;.*/, "")
      for (word = 1; word <= NF; word++) if (match($word, /core:?\/stable:?\/v[0-9]+\.[0-9]+/)) {
        n++; files[n] = FILENAME; lines[n] = FNR; stanzas[n] = stanza
        from[n] = substr($word, RSTART, RLENGTH); sub(/.*\./, "", from[n])
        servers[n] = substr($word, 1, RSTART - 1); sub(/.*(:\/\/|@)/, "", servers[n])
        distance[n] = from[n] + 0 > wanted + 0 ? 1000 + from[n] : wanted - from[n]
      }
    }
    END {
      for (i = 1; i <= n; i++)
        if (!(stanzas[i] in disabled) && (!(servers[i] in nearest) || distance[i] < nearest[servers[i]]))
          nearest[servers[i]] = distance[i]
      for (i = 1; i <= n; i++)
        if (!(stanzas[i] in disabled) && distance[i] && distance[i] == nearest[servers[i]])
          print lines[i], from[i], files[i]
    }' "$@" </dev/null | while read -r line from file; do
    sed -Ei --follow-symlinks "${line}s#(core:?/stable:?/v)[0-9]+\.$from\b#\1$minor#g" "$file" || exit
  done
}
