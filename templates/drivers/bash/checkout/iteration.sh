# One iteration: brief the agent, run it, judge, settle the story and record the verdict.

# The last iteration blocked its story. What it parked is in the aside_ variables.
was_blocked=''

begin_attempt() { # NUMBER LIMIT
  agent_runs=$((agent_runs + 1)) attempt_number=$((begun_attempts + 1))
  attempt_log=$RUNS/$run_id-$agent_runs-$story_id.log
  read_checks
  attempt_commands=("${found[@]}" "${story_checks[@]}")

  duration "$SECONDS"
  say "${LF}[$1/$2] $story_id ${story_title//$LF/ } (attempt $attempt_number of $stuck_threshold, $REPLY in)" "$BOLD"
  iteration_began=$SECONDS iteration_usage=''
  open_iteration "$attempt_log" "$attempt_number"
  timestamp
  json_object story="$story_id" attempt:="$attempt_number" log="$attempt_log" since="$REPLY"
  lock_iteration=$REPLY
  update_lock
  format_brief "$attempt_number" "$begun_feedback" "$tree_work" "${red_check[@]}"
  put "$BRIEF" "$REPLY"
  hash_work
  attempt_work_hash=$REPLY attempt_base=$begun_base attempt_head=$tree_head attempt_ignored=$tree_ignored
}

blocking_note() {
  if [[ $judged_outcome != blocked ]]; then
    REPLY="Blocked after attempt $attempt_number: $judged_reason."
  elif [[ $has_new_notes ]]; then
    REPLY=''
  else
    REPLY='Blocked by the agent, which gave no reason.'
  fi
}

settle_as_blocked() { # COMMITS
  set_aside parked "$story_id" "$attempt_base" "$1"
  blocking_note
  join_with ' ' "$REPLY" "${aside_ref:+Its work is parked at $aside_ref}"
  set_status "$story_id" blocked "$REPLY"
  look_at_tree
  commit_control_files "record $story_id as blocked" "$judged_to_untrack"
  close_iteration "${NO_STORY[@]}"
  was_blocked=true
}

settle_as_in_progress() { # NUMBER COMMITS
  local changes=(begun_commits="$2") tail=$output_tail
  set_status "$story_id" in_progress
  look_at_tree
  commit_control_files "record $story_id as $judged_outcome" "$judged_to_untrack"
  if [[ $judged_outcome == uncommitted ]]; then
    timestamp
    json_object retry:="$attempt_number" timestamp="$REPLY" iteration:="$1"
    put "$COMMIT_FAILURE" "$REPLY$LF"
  fi
  if costs_an_attempt "$judged_outcome"; then
    ((${#failed_check[@]})) && tail=${failed_check[2]}
    format_feedback "$judged_reason" "$tail"
    changes+=(begun_attempts="$attempt_number" begun_feedback="$REPLY")
  fi
  close_iteration "${changes[@]}"
}

# Makes prd.json, the branch and the saved state say what the judgement says.
settle() { # NUMBER
  local commits is_stuck=''
  was_blocked=''
  if [[ $judged_outcome == passed ]]; then
    commit_control_files "record $story_id as passed" "$judged_to_untrack"
    close_iteration "${NO_STORY[@]}"
    red_check=()
    return
  fi

  story_commits "$story_id" "$attempt_head" "$tree_head"
  join_with "$LF" "$REPLY" "$begun_commits"
  commits=$REPLY
  costs_an_attempt "$judged_outcome" && ((attempt_number >= stuck_threshold)) && is_stuck=true
  if [[ $judged_outcome == blocked || $is_stuck ]]; then
    settle_as_blocked "$commits"
  else
    settle_as_in_progress "$1" "$commits"
  fi
}

report() {
  local seconds=$((SECONDS - iteration_began)) tail=$output_tail colour=$RED
  [[ $judged_outcome == passed ]] && tail='' colour=$GREEN
  record iteration "$run_id" story="$story_id" title="$story_title" attempt:="$attempt_number" \
    outcome="$judged_outcome" seconds:="$seconds" base="$attempt_base" commit="$judged_commit" \
    files:="$judged_files" checks:="[$check_results]" log="$attempt_log" usage:="$iteration_usage" tail="$tail" \
    restored:="$judged_restored" ignored:="$judged_ignored" blocked:="$was_blocked" \
    parked="${was_blocked:+$aside_ref}" leftovers="$judged_leftovers"
  duration "$seconds"
  say "$story_id $judged_outcome${judged_reason:+: $judged_reason} ($REPLY)" "$colour"
  [[ $was_blocked ]] || return 0
  say "$story_id is blocked." "$RED"
  describe_parking "$story_id"
}

# For the current story. An ending leaves the iteration open, to be abandoned.
iterate() { # LIMIT
  local iterations "${tally[@]}"
  local number=$((iterations + 1))
  begin_attempt "$number" "$1"
  agents_commit_date
  run_agent "${run_model:-$story_model}" "$attempt_log" "GIT_COMMITTER_DATE=$REPLY"
  count_usage "$output_tokens" "$output_cost" "${tally[@]}"
  tally=("${found[@]}") iteration_usage=$output_usage

  check_for_signal && judge || return
  settle "$number"
  report
  [[ $was_blocked || $judged_outcome == passed ]] && refuse_stubborn_work
  return 0
}
