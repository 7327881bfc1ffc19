# Ending a child with all that it started, also what has left its process group.

# Every child gets this variable, and hands it down. Its value starts with the run's id and a dot.
TAG_VARIABLE=RALPH_PROCESS_TAG
TERM_GRACE_SECONDS=5

# Prints a line for each process: its pid, its parent, its group, its state, and 1 if it has the tag.
list_processes() { # TAG
  if [[ $HAS_PROC ]]; then
    { grep -lF "$TAG_VARIABLE=$1" /proc/[0-9]*/environ; cat /proc/[0-9]*/stat; } 2>/dev/null | awk '
      /^\/proc\// { split($0, parts, "/"); is_tagged[parts[3]] = 1; next }
      { pid = $1; sub(/.*[)] /, ""); print pid, $2, $3, $1, is_tagged[pid] + 0 }'
  else
    # The name and the tag are joined only inside awk, whose own command line is in the listing.
    ps -axww -E -o pid= -o ppid= -o pgid= -o state= -o command= |
      awk -v name="$TAG_VARIABLE" -v tag="$1" '{ print $1, $2, $3, $4, (index($0, name "=" tag) > 0) }'
  fi
}

# A member is in the group of the leader, or has the tag, or was a member before. So are their descendants.
AWK_FAMILY='
  $4 !~ /^Z/ {
    parent[$1] = $2
    if ($3 == leader || $5 || index(" " before " ", " " $1 " ")) members[$1] = 1
  }
  END {
    for (has_grown = 1; has_grown; ) {
      has_grown = 0
      for (pid in parent) if (!(pid in members) && parent[pid] in members) members[pid] = has_grown = 1
    }
    for (pid in members) if (pid != self) print pid
  }
'

# The live members of a family. Fails if there are none.
list_family() { # LEADER TAG MEMBER_BEFORE...
  local known=(-v "leader=${1:-none}" -v "before=${*:3}" -v "self=$$")
  REPLY=$(ignore_signals && list_processes "$2" | awk "${known[@]}" "$AWK_FAMILY")
  split_lines "$REPLY"
  ((${#found[@]}))
}

# Mostly a child leaves nothing, which /proc can show at less cost than a listing.
may_have_family() { # LEADER TAG
  [[ $HAS_PROC ]] || return 0
  [[ $1 ]] && kill -0 -- "-$1" 2>/dev/null && return
  (ignore_signals && exec grep -qsF "$TAG_VARIABLE=$2" /proc/[0-9]*/environ)
}

signal_family() { # SIGNAL LEADER MEMBER...
  kill "-$1" -- ${2:+"-$2"} "${@:3}" 2>/dev/null
}

# TERM, and KILL for what is still there five seconds later. TAG may be the start of one, and LEADER may be empty.
end_family() { # LEADER TAG
  local deadline=$((SECONDS + TERM_GRACE_SECONDS))
  # A signal does not reach what a native Windows program has started.
  [[ $WINDOWS && -e /proc/$1/winpid ]] && taskkill //T //F //PID "$(<"/proc/$1/winpid")" >/dev/null 2>&1
  may_have_family "$1" "$2" || return 0
  list_family "$1" "$2"
  signal_family TERM "$1" "${found[@]}"
  while ((${#found[@]})) && list_family "$1" "$2" "${found[@]}"; do
    if ((SECONDS > deadline)); then
      signal_family KILL "$1" "${found[@]}"
      sleep_for 100000
      return
    fi
    sleep_for 50000
  done
}
