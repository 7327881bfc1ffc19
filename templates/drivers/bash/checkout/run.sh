# One run of the driver, from taking the lock to the summary.

warn_of_refusal() { # CAUSE
  warn "Could not $trying: $1"
}

# For what must not hide the reason that the run is ending. A refusal ends only the subshell.
try_to() { # WHAT COMMAND...
  local trying=$1 on_refusal=warn_of_refusal
  (ignore_signals && "${@:2}")
}

finish() {
  local story_counts
  on_refusal=print_error
  clear_git_locks
  if [[ $open_run ]] && is_lock_held; then
    try_to 'close the iteration, so the next run will' abandon_iteration ending
    # That ran in a subshell, so only the file tells how far it got.
    read_bytes "$state_folder/state.json"
    [[ $REPLY == *'"open":{'* ]] || open_run=''
  fi
  try_to 'write the journal' record run-end "$run_id" reason="$ending_reason" exitCode:="$ending_code" \
    seconds:="$SECONDS" message="$ending_message"
  story_counts=$(try_to 'count the stories' print_story_counts)
  summarize "$story_counts" "$SECONDS" "${tally[@]}"
}

finish_with_error() { # CAUSE REMEDY
  # The refusal may have come from anywhere, with that place's input and variables.
  local extra_env=()
  exec </dev/null
  # If a signal has come, that is the likely cause.
  check_for_signal && set_ending error "$1" "$2"
  finish
  exit "$ending_code"
}

leave() {
  ignore_signals
  [[ $scratch ]] && rm -rf "$scratch"
  # A lock left behind makes the next run close the iteration that this one could not.
  [[ $open_run && ($took_over || $open_run == "$run_id") ]] || release_lock
}

open_checkout() {
  exec </dev/null
  SECONDS=0
  open_repo
  new_run_id
  run_id=$REPLY
  listen_for_signals
  opening_line
  say "$REPLY" "$DIM"
  take_lock
  trap leave EXIT
  load_state
  run_branch=$state_branch
  # Runs that crashed have left theirs.
  remove "$state_folder"/scratch*
  scratch=$state_folder/scratch-$run_id
  must mkdir "$scratch"
  ensure_identity
}

# Returns the exit code. What is refused before the run has begun leaves no line in the journal.
run_driver() { # [MAX_ITERATIONS]
  local limit
  open_checkout
  remove "$STOP" "$COMPLETE"
  exclude_runtime_files
  clear_git_locks
  exclude_own_log
  upgrade_state
  if [[ $took_over ]]; then abandon_iteration crashed; else abandon_iteration lock-removed; fi
  prepare

  limit=${1:-$max_iterations}
  record run-start "$run_id" runtime="$RUNTIME" maxIterations:="$limit"
  link "$JOURNAL" "$state_folder/journal"
  on_refusal=finish_with_error
  run_loop "$limit"
  finish
  return "$ending_code"
}
