# Knowing a process by its start time, ending its group, and the driver's own signals.

GRACE_SECONDS=5
interruption='' interruption_code=0 was_woken=''

sleep_millis() { # MILLISECONDS
  local seconds
  printf -v seconds %d.%03d $(($1 / 1000)) $(($1 % 1000))
  sleep "$seconds"
}

# Bash 3.2 has no pipe(), and leaks the descriptors of a process substitution.
open_pipe() { # READ_FD WRITE_FD
  local name=${TMPDIR:-/tmp}/ralph-$run_id-$RANDOM
  must mkfifo -m 600 "$name"
  eval "exec 3<>\"\$name\" $1<\"\$name\" $2>\"\$name\" 3<&-" || fail "Could not open $name."
  remove "$name"
}

# A signal only sets a flag, so the loop stops where it is safe to. A line written to 9 wakes a read of 4.
listen_for_signals() {
  open_pipe 4 9
  trap 'note_signal SIGHUP 129' HUP
  trap 'note_signal SIGINT 130' INT
  trap 'note_signal SIGQUIT 131' QUIT
  trap 'note_signal SIGTERM 143' TERM
  trap : PIPE
}

note_signal() { # NAME EXIT_CODE
  was_woken=true
  [[ $interruption ]] && return 0
  interruption=$1 interruption_code=$2
  echo >&9
}

ignore_signals() {
  trap '' HUP INT QUIT TERM
}

stop_if_signalled() {
  [[ $interruption ]] || return 0
  end_with signal "Stopped by $interruption." "Nothing was lost. Carry on with: $SELF" "$interruption_code"
}

# Starts a command as the leader of a new process group, $!. If it reads the terminal it fails, and is not stopped.
detach() { # COMMAND...
  set -m
  { trap '' TTIN TTOU && "$@"; } <&0 &
  set +m
}

# Waits for a child and gives its exit code, whatever signals come first.
reap() { # PID
  local status
  while :; do
    was_woken=''
    wait "$1" 2>/dev/null
    status=$?
    [[ $was_woken ]] || return "$status"
  done
}

# A pid can be reused, but not with the same start time. Empty if the process has ended.
start_time_of() { # PID
  local pattern='^ *[^Z ][^ ]* +(.*[^ ])'
  if [[ -e /proc/self/stat ]]; then
    read_bytes "/proc/$1/stat" 2>/dev/null
    pattern='.*\) [^Z] ([^ ]+ ){18}([0-9]+)'
  else
    REPLY=$(ignore_signals && TZ=UTC ps -o state= -o lstart= -p "$1")
  fi
  if [[ $REPLY =~ $pattern ]]; then REPLY=${BASH_REMATCH[${#BASH_REMATCH[@]} - 1]}; else REPLY=''; fi
}

is_alive() { # PID STARTED
  [[ $1 == [1-9]* && $1 != *[!0-9]* && $2 ]] && start_time_of "$1" && [[ $REPLY == "$2" ]]
}

signal_group() { # LEADER SIGNAL
  kill "-$2" -- "-$1" 2>/dev/null
}

end_group() { # LEADER
  local tries=$((GRACE_SECONDS * 20))
  # A signal does not reach what a native Windows program has started.
  [[ $WINDOWS && -e /proc/$1/winpid ]] && taskkill //T //F //PID "$(<"/proc/$1/winpid")" >/dev/null 2>&1
  signal_group "$1" TERM || return 0
  while signal_group "$1" 0 && ((tries--)); do sleep_millis 50; done
  if signal_group "$1" KILL; then sleep_millis 100; fi
}
