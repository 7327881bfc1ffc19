# Knowing a process by its start time, starting and reaping children, and this process's own signals.

LINUX='' HAS_PROC=''
[[ $OSTYPE == linux* ]] && LINUX=true
# Git Bash has it too.
[[ $LINUX$WINDOWS && -e /proc/self/stat ]] && HAS_PROC=true
was_woken=''

# Bash 3.2 has no pipe(), and leaks the descriptors of a process substitution.
open_pipe() { # READ_FD WRITE_FD
  local name=${TMPDIR:-/tmp}/ralph-$run_id-$RANDOM
  must mkfifo -m 600 "$name"
  eval "exec 3<>\"\$name\" $1<\"\$name\" $2>\"\$name\" 3<&-" || refuse "Could not open $name."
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

# The state of a process and its start time, or nothing if the system does not answer.
describe_process() { # PID
  local pattern='^ *([^ ])[^ ]*( +)(.*[^ ])'
  if [[ $HAS_PROC ]]; then
    read_bytes "/proc/$1/stat" 2>/dev/null
    pattern='.*\) (.) ([^ ]+ ){18}([0-9]+)'
  else
    REPLY=$(ignore_signals && TZ=UTC ps -o state= -o lstart= -p "$1" 2>/dev/null)
  fi
  found=()
  [[ $REPLY =~ $pattern ]] && found=("${BASH_REMATCH[1]}" "${BASH_REMATCH[3]}")
}

# A pid can be reused, but not with the same start time.
start_time_of() { # PID
  describe_process "$1"
  REPLY=${found[1]}
}

# Another user's process refuses a signal, and is there all the same.
process_exists() { # PID
  REPLY=$(kill -0 "$1" 2>&1) || [[ $REPLY == *'not permitted'* ]]
}

# Gives `alive`, `dead` or `unknown`. A process that has ended is dead, even if nobody has reaped it.
liveness_of() { # PID STARTED
  if [[ $1 != [1-9]* || $1 == *[!0-9]* ]] || ! process_exists "$1"; then
    REPLY=dead
    return
  fi
  describe_process "$1"
  if [[ ${found[0]} == Z ]]; then
    REPLY=dead
  elif [[ ! ${found[1]} || ! $2 ]]; then
    REPLY=unknown
  elif [[ ${found[1]} == "$2" ]]; then
    REPLY=alive
  else
    REPLY=dead
  fi
}
