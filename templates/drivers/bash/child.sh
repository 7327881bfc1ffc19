# Running the agent or a check: in its own process group, with a time limit, and in bounded memory.

HEARTBEAT_SECONDS=30
case $RALPH_HEARTBEAT_SECONDS in
  *[!0-9.]*) ;;
  [1-9]*) HEARTBEAT_SECONDS=${RALPH_HEARTBEAT_SECONDS%%.*} ;;
  *.*[1-9]*) HEARTBEAT_SECONDS=1 ;;
esac

# How the last child ended. The exit code is empty at a timeout.
child_exit='' child_timed_out='' child_seconds=0
children=0

# Copies the child's output to the log, which is open as 3, and on to a function. Fails if the log is incomplete.
relay() { # ON_OUTPUT
  local statuses
  exec 5<&- 6>&-
  trap '' PIPE
  tee -a /dev/fd/3 | "$1"
  statuses=("${PIPESTATUS[@]}")
  echo "drained $children" >&9
  return "${statuses[0]}"
}

# Sleeps until the output ends or a signal comes. Fails after a second of neither.
doze() {
  local news
  read -r -t 1 -u 4 news || return
  [[ $news != "drained $children" ]] || is_drained=true
}

# A server that the child left behind may hold the pipe open, so this waits for the exit and not for the pipe.
await_exit() { # PID TIMEOUT_MICROS ON_TICK
  local left=$(($2 / 1000)) ticks=0
  while kill -0 "$1" && [[ ! $interruption ]]; do
    if ((left < 1000)); then
      sleep_millis "$left"
      kill -0 "$1" && [[ ! $interruption ]] && child_timed_out=true
      return
    elif doze; then
      # The pipe closes a moment before the process is gone.
      kill -0 "$1" && sleep_millis 20
    else
      left=$((left - 1000))
      "$3" $((++ticks))
    fi
  done
}

# Gives the rest of the output a second to come through.
drain() {
  while [[ ! $is_drained ]]; do doze || return; done
}

# The functions are WATCHER_output, which reads the output in a subshell, WATCHER_tick, called each second, and
# WATCHER_catch_up, which returns once nothing holds up the first.
run_child() { # WATCHER TIMEOUT_MICROS LOG STDIN FILE ARGUMENT...
  local watcher=$1 timeout=$2 log=$3 stdin=$4 began=$SECONDS pid='' relay_pid is_drained='' is_logged=true
  shift 4
  children=$((children + 1)) child_timed_out='' child_exit=127
  open_pipe 5 6
  # Bash reports here each job that a signal ends.
  {
    detach relay "${watcher}_output" <&5 3>>"$log" && relay_pid=$! && exec 5<&- &&
      detach exec_as_user "$@" <"$stdin" >&6 2>&6 && pid=$!
    exec 5<&- 6>&-
    if [[ $pid ]]; then
      start_time_of "$pid"
      lock_agent="{\"pid\":$pid,\"started\":\"$REPLY\"}"
      try_write_lock && await_exit "$pid" "$timeout" "${watcher}_tick"
      child_seconds=$((SECONDS - began))
      end_group "$pid"
      reap "$pid"
      child_exit=$?
    fi
    if [[ $relay_pid ]]; then
      drain || { "${watcher}_catch_up" && drain; } || signal_group "$relay_pid" KILL
      reap "$relay_pid" || [[ ! $is_drained ]] || is_logged=''
    fi
  } 2>/dev/null
  [[ $child_timed_out ]] && child_exit=''
  [[ $is_logged ]] || warn "The log is incomplete: could not write $log"
  lock_agent=''
  write_lock
  [[ $pid ]] || fail "Could not open $log or $stdin."
}
