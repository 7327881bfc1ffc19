# One run, from taking the lock to the summary.

warn_of_ending() { # REASON MESSAGE
  warn "Could not $trying: $2"
}

# For what must not hide the reason that the run is ending.
try_to() { # WHAT COMMAND...
  local trying=$1 on_ending=warn_of_ending interruption=''
  (ignore_signals && "${@:2}")
}

count_stories() {
  load_prd
  say "  Stories: $prd_passed passed, ${#prd_blocked[@]} blocked, $((prd_count - prd_passed - ${#prd_blocked[@]})) left"
}

summarize() { # MESSAGE NEXT EXIT_CODE
  local colour=$RED fd=2 iterations="$total_iterations iterations" tokens='tokens unknown' cost='cost unknown'
  (($3 == 0)) && colour=$GREEN fd=1
  say "$LF$1" "$colour" "$fd"
  try_to 'count the stories' count_stories
  ((total_iterations == 1)) && iterations='1 iteration'
  ((total_tokens)) && tokens="$total_tokens tokens"
  # The digit that is added makes a half round up.
  ((total_cost)) && printf -v cost '$%.*f' $((total_cost < 1000000 ? 4 : 2)) "$total_cost.1e-8"
  duration "$SECONDS"
  say "  This run: $iterations, $REPLY, $tokens, $cost"
  say "Next: $2" '' "$fd"
}

finish() { # REASON MESSAGE NEXT EXIT_CODE
  # The ending may have come from anywhere, with that place's input and variables.
  local extra_env=()
  exec </dev/null
  if [[ $open_run ]]; then
    try_to 'close the iteration, so the next run will' \
      abandon_iteration ending seconds:=$((SECONDS - in_hand_began)) usage:="$agent_usage"
    # That ran in a subshell, so only the file tells how far it got.
    read_bytes "$state_folder/state.json"
    [[ $REPLY == *'"open":{'* ]] || open_run=''
  fi
  try_to 'write the journal' record run-end "$run_id" reason="$1" exitCode:="$4" seconds:="$SECONDS" message="$2"
  summarize "$2" "$3" "$4"
}

leave() {
  ignore_signals
  [[ $scratch ]] && rm -rf "$scratch"
  # A lock left behind makes the next run close the iteration that this one could not.
  [[ $open_run && ($took_over || $open_run == "$run_id") ]] || release_lock
}

run_night() { # [MAX_ITERATIONS]
  local limit
  exec </dev/null
  SECONDS=0
  must date -u +%Y%m%d-%H%M%S
  run_id=$REPLY-$$
  locate_state
  listen_for_signals
  take_lock
  trap leave EXIT
  load_state
  scratch=$state_folder/scratch
  must mkdir -p "$scratch"
  remove "$STOP" "$COMPLETE"
  ensure_identity
  if [[ $took_over ]]; then abandon_iteration crashed; else abandon_iteration lock-removed; fi
  settle_in
  limit=${1:-$max_iterations}
  record run-start "$run_id" runtime="$RUNTIME" maxIterations:="$limit"
  link "$JOURNAL" "$state_folder/journal"
  on_ending=finish
  run_loop "$limit"
}
