# Running the agent or a check: in its own process group, with a time limit, and in bounded memory.

# How the last child ended. The exit code is empty at a timeout. Time spent asleep or stopped is not in the seconds.
child_exit_code='' child_seconds=0
child_count=0 is_output_drained=''

# Copies the child's output to the log, which is open as 3, and on to a function. Fails if the log is incomplete.
relay_output() { # ON_OUTPUT
  local statuses
  exec 5<&- 6>&-
  trap '' PIPE
  tee -a /dev/fd/3 | "$1"
  statuses=("${PIPESTATUS[@]}")
  echo "drained $child_count" >&9
  return "${statuses[0]}"
}

exec_with_tag() { # TAG FILE ARGUMENT...
  extra_env+=("$TAG_VARIABLE=$1")
  shift
  exec_as_user "$@"
}

# Sleeps until the output ends or a signal comes. Fails after a second of neither.
wait_for_news() {
  local news
  read -r -t 1 -u 4 news || return
  [[ $news != "drained $child_count" ]] || is_output_drained=true
}

# Gives `exited`, `timed-out`, `finished` or `interrupted`. A server that the child left behind may hold the pipe open,
# so this waits for the exit and not for the pipe. It counts its own naps, so a machine that sleeps is charged for one.
await_exit() { # PID TIMEOUT_MICROS WATCHER
  local left=$2 how=exited
  while kill -0 "$1"; do
    if [[ $interruption ]]; then
      how=interrupted
    elif "$3_has_finished"; then
      how=finished
    elif ((left <= 0)); then
      how=timed-out
    elif ((left < SECOND)); then
      sleep_for "$left"
      left=0
    elif wait_for_news; then
      # The pipe closes a moment before the process is gone.
      kill -0 "$1" && sleep_for 20000
    else
      left=$((left - SECOND)) child_seconds=$((child_seconds + 1))
      keep_lock_fresh
      "$3_tick" "$child_seconds"
    fi
    [[ $how == exited ]] || break
  done
  REPLY=$how
}

# Gives the rest of the output a second to come through.
drain_output() {
  while [[ ! $is_output_drained ]]; do wait_for_news || return; done
}

supervise() { # PID TAG TIMEOUT_MICROS WATCHER
  local how=interrupted
  start_time_of "$1"
  lock_agent="{\"pid\":$1,\"started\":\"$REPLY\"}"
  # A child that the lock cannot name is ended at once. The next update of the lock says why.
  is_lock_held && write_lock && await_exit "$1" "$3" "$4" && how=$REPLY
  end_family "$1" "$2"
  reap "$1"
  child_exit_code=$?
  [[ $how == timed-out ]] && child_exit_code=''
  [[ $how == finished ]] && child_exit_code=0
}

# A watcher is four functions:
#   WATCHER_output         reads the output, in a subshell
#   WATCHER_tick           is called each second, with the time that the child has taken
#   WATCHER_has_finished   succeeds once the child may be ended as if it had exited 0
#   WATCHER_catch_up       returns once nothing holds up the output, and fails if nothing can have
run_child() { # WATCHER TIMEOUT_MICROS LOG STDIN FILE ARGUMENT...
  local watcher=$1 timeout=$2 log=$3 stdin=$4 tag pid='' relay_pid='' is_logged=true
  shift 4
  child_count=$((child_count + 1)) child_exit_code=127 child_seconds=0 is_output_drained=''
  tag=$run_id.$child_count.
  open_pipe 5 6
  # Bash reports here each job that a signal ends.
  {
    detach relay_output "${watcher}_output" <&5 3>>"$log" && relay_pid=$!
    exec 5<&-
    [[ $relay_pid ]] && detach exec_with_tag "$tag" "$@" <"$stdin" >&6 2>&6 && pid=$!
    exec 6>&-
    [[ $pid ]] && supervise "$pid" "$tag" "$timeout" "$watcher"
    if [[ $relay_pid ]]; then
      drain_output || { "${watcher}_catch_up" && drain_output; } || signal_family KILL "$relay_pid"
      reap "$relay_pid" || [[ ! $is_output_drained ]] || is_logged=''
    fi
  } 2>/dev/null
  [[ $is_logged ]] || warn "The log is incomplete: could not write $log"
  lock_agent=''
  update_lock
  [[ $pid ]] || refuse "Could not open $log or $stdin."
}
