# What a person sees.

BOLD=1 DIM=2 RED=31 GREEN=32 YELLOW=33
whole_seconds "$RALPH_HEARTBEAT_SECONDS" 30
STILL_RUNNING_SECONDS=$REPLY
warned=()

# After a write that failed, bash may keep the text for its next one.
drop_unwritten_text() {
  echo >/dev/null
}

# A closed terminal is no error.
write() { # FD TEXT
  printf %s "$2" 1>&"$1" 2>/dev/null || drop_unwritten_text
}

has_colour() { # FD
  [[ -t $1 && ! $NO_COLOR && $TERM != dumb ]]
}

write_line() { # FD TEXT [COLOUR]
  local REPLY
  plain "$2"
  if [[ $3 ]] && has_colour "$1"; then REPLY=$'\033'"[$3m$REPLY"$'\033[0m'; fi
  write "$1" "$REPLY$LF"
}

say() { # TEXT [COLOUR]
  write_line 1 "$@"
}

complain() { # TEXT [COLOUR]
  write_line 2 "$@"
}

# Each warning is given once.
warn() { # TEXT
  has "$1" "${warned[@]}" && return
  warned+=("$1")
  complain "Warning: $1" "$YELLOW"
}
