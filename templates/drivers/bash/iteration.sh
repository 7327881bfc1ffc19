# One iteration: brief the agent, run it, judge, settle the story and record the verdict.

NOT_ATTEMPTS=(passed blocked rate-limited agent-error)
# For the journal, which also gets an iteration that ends unjudged.
in_hand_count=0 in_hand_began=0
settled_blocked='' settled_parked=''

# Gives the changes that make the effort this story's, and in REPLY the attempts that it has had.
effort_for() {
  found=() REPLY=$effort_attempts
  [[ $effort_id == "$story_id" && $effort_title == "$story_title" ]] && return
  found=(effort_id="$story_id" effort_title="$story_title" effort_attempts=0
    effort_base="$tree_head" effort_floor="$tree_head" effort_feedback='')
  REPLY=0
}

refuse_stubborn_work() {
  ((${#tree_work[@]})) || return 0
  indented "${tree_work[@]}"
  refuse "This could not be set aside:$LF$REPLY" \
    'Move a nested repository out, or reset a submodule with git submodule update. Then run the loop again.'
}

check_baseline() {
  local commands log=$RUNS/$run_id-baseline.log
  read_checks
  commands=("${found[@]}")
  ((${#commands[@]})) || warn 'The prompt lists no checks, so a pass proves only that work was committed.'
  ((${#commands[@]} && ! ${#tree_work[@]})) || return 0
  say 'Running the checks before any story.'
  effort_for
  open_iteration "$log" '' "${found[@]}"
  prove baseline "$timeout_micros" "$log" "${commands[@]}"
  checks_were_failing=$check_failure
  [[ $checks_were_failing ]] && warn 'The checks already fail. The agent will be told.'
  close_iteration
  refuse_stubborn_work
}

# Blocks the story and parks its work, so that it cannot break the next.
block() { # NOTE
  local note=$1
  save_work parked "$story_id" "$effort_floor"
  [[ $saved_ref ]] && note+="${note:+ }Its work is parked at $saved_ref"
  set_status "$story_id" blocked "$note"
  read_tree
  undo_work "$story_id blocked" "$PRD" "${tree_control[@]}"
  settled_blocked=true settled_parked=$saved_ref
}

# Makes prd.json, the branch and the saved state say what the verdict says.
settle() { # ITERATION
  local is_attempt=true tail=$agent_tail feedback=$verdict_reason.
  has "$verdict_outcome" "${NOT_ATTEMPTS[@]}" && is_attempt=''
  settled_blocked='' settled_parked=''
  if [[ $verdict_outcome == blocked ]]; then
    if [[ $has_new_notes ]]; then block ''; else block 'Blocked by the agent, which gave no reason.'; fi
  elif [[ $is_attempt ]] && ((open_attempt >= stuck_threshold)); then
    block "Blocked after attempt $open_attempt: $verdict_reason."
  elif [[ $verdict_outcome != passed && $claimed_status != in_progress ]]; then
    set_status "$story_id" in_progress
  fi

  [[ $verdict_outcome == passed ]] || read_tree
  only runtime "${verdict_committed[@]}"
  commit_files "$story_id $verdict_outcome" "${tree_control[@]}" "${found[@]}"
  if [[ $verdict_outcome == uncommitted && ! $settled_blocked ]]; then
    timestamp
    json_object retry:="$open_attempt" timestamp="$REPLY" iteration:="$1"
    must put "$COMMIT_FAILURE" "$REPLY$LF"
  fi
  if [[ $settled_blocked || $verdict_outcome == passed ]]; then
    close_iteration effort_id=
  elif [[ $is_attempt ]]; then
    [[ $check_failure ]] && tail=$check_tail
    indented_text "$tail"
    [[ $tail ]] && feedback+=" The output ended:$LF$LF$REPLY"
    close_iteration effort_attempts="$open_attempt" effort_feedback="$feedback"
  else
    close_iteration
  fi
  [[ $verdict_outcome != passed ]] || checks_were_failing=''
}

report() {
  local seconds=$((SECONDS - in_hand_began)) tail=$agent_tail colour=$RED
  [[ $verdict_outcome == passed ]] && tail='' colour=$GREEN
  restored_list
  record iteration "$run_id" story="$story_id" title="$story_title" attempt:="$open_attempt" \
    outcome="$verdict_outcome" seconds:="$seconds" base="$effort_base" commit="$verdict_commit" \
    files:="$verdict_files" checks:="[$check_results]" log="$open_log" usage:="$agent_usage" tail="$tail" \
    restored:="$REPLY" blocked:="$settled_blocked" parked="$settled_parked" leftovers="$verdict_leftovers"
  duration "$seconds"
  say "$story_id $verdict_outcome${verdict_reason:+: $verdict_reason} ($REPLY)" "$colour"
  [[ ! $settled_blocked ]] ||
    say "$story_id is blocked.${settled_parked:+ Its work is parked at $settled_parked}" "$RED"
}

iterate() { # NUMBER LIMIT
  local log=$RUNS/$run_id-$((++in_hand_count))-$story_id.log title=${story_title//$LF/ } commands work launch attempt
  read_checks
  commands=("${found[@]}" "${story_checks[@]}")
  hash_work
  work=$REPLY
  agent_launch
  launch=("${found[@]}")

  in_hand_began=$SECONDS agent_usage=''
  effort_for
  attempt=$((REPLY + 1))
  duration "$SECONDS"
  say "${LF}[$1/$2] $story_id $title (attempt $attempt of $stuck_threshold, $REPLY in)" "$BOLD"
  open_iteration "$log" "$attempt" "${found[@]}"
  write_brief
  timestamp
  json_object story="$story_id" attempt:="$attempt" log="$log" since="$REPLY"
  lock_iteration=$REPLY
  write_lock
  run_agent "$story_timeout_micros" "$log" "${launch[@]}"
  add_usage
  stop_if_signalled

  judge "$work" "${commands[@]}"
  settle "$1"
  report
  [[ ! $settled_blocked && $verdict_outcome != passed ]] || refuse_stubborn_work
}
