# Sleeping and waiting.

SECOND=1000000
POLL_MICROS=200000

now() {
  must date +%s
}

# As a decimal number, to the millisecond.
in_seconds() { # MICROS
  local millis=$((($1 + 500) / 1000))
  printf -v REPLY %d.%03d $((millis / 1000)) $((millis % 1000))
}

sleep_for() { # MICROS
  local REPLY
  in_seconds "$1"
  sleep "$REPLY"
}

# Waits by the wall clock, so time asleep counts. Fails unless the command succeeds first.
wait_until() { # MICROS COMMAND...
  local left=$1 deadline=$((SECONDS + $1 / SECOND + 1))
  shift
  until "$@"; do
    ((left > 0 && SECONDS <= deadline)) || return 1
    sleep_for $((left < POLL_MICROS ? left : POLL_MICROS))
    left=$((left - POLL_MICROS))
    keep_lock_fresh
  done
}

# A setting from the environment, rounded up to whole seconds.
whole_seconds() { # TEXT DEFAULT
  local number='^([0-9]{0,9})([.]([0-9]*))?$'
  REPLY=0
  if [[ $1 =~ $number ]]; then
    REPLY=$((10#0${BASH_REMATCH[1]}))
    [[ ${BASH_REMATCH[3]} == *[1-9]* ]] && REPLY=$((REPLY + 1))
  fi
  ((REPLY)) || REPLY=$2
}
