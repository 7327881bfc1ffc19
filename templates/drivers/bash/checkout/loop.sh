# The loop: decide, attempt, judge, settle, and wait when the agent could not work.

# Returns once there is an ending.
run_loop() { # LIMIT
  local must_sign=''
  signs_commits && must_sign=true
  while :; do
    if ! next_story "$1"; then
      [[ $ending_reason == complete ]] && confirm_completion && continue
      return
    fi

    # The signing key may expire, so test it before each iteration.
    [[ $must_sign ]] && refuse_if_signing_fails "$RUNS/$run_id-signing.log"
    adopt_picked_back_work
    if [[ ! $judged_outcome || $was_blocked ]]; then
      refresh_baseline || return
      accept_hidden_changes
    fi

    iterate "$1" || return
    count_iteration "$judged_outcome" "$was_blocked" "$judged_advanced" "${tally[@]}"
    tally=("${found[@]}")
    if still_cannot_start "${red_check[@]}" "${failed_check[@]}"; then
      check_ending 'A check could not start before the story, and still cannot' 1 "${failed_check[@]}"
      return
    fi
    if needs_retry "$judged_outcome"; then
      wait_to_retry "$1" || return
    else
      warn_of_blind_budget "$output_tokens" "$output_cost" "${settings[@]}"
    fi
  done
}

# Starts the next story. An ending if the run is over.
next_story() { # LIMIT
  local situation=(limit="$1")
  load_backlog
  ((prd_passed == prd_count)) && situation+=(all_passed=true)
  use_story "$prd_next" && situation+=(has_ready_story=true)
  [[ -e $STOP ]] && situation+=(stop_requested=true)
  situation+=("${settings[@]}" "${tally[@]}")
  check_for_signal || return
  decide "${situation[@]}"
  [[ $REPLY == go ]] && return
  halt_ending "$REPLY" "${situation[@]}"
  return 1
}

is_wait_over() {
  [[ $interruption || -e $STOP ]]
}

# After a fault of the provider's or the set-up's. An ending if the loop gives up.
wait_to_retry() { # LIMIT
  local reset_seconds='' micros why='before trying again'
  if [[ $judged_fault == limit ]]; then
    agent_reset_seconds
    reset_seconds=$REPLY
  fi
  decide_retry "$judged_fault" "$reset_seconds" "${settings[@]}" "${tally[@]}"
  if [[ ${found[0]} == end ]]; then
    failure_ending "${found[1]}" "$output_tail" "$reset_seconds" "${settings[@]}"
    return 1
  fi
  micros=${found[1]}
  # If the run is over anyway, the loop's next turn says so.
  next_story "$1" || return 0

  count_wait "$micros" "${tally[@]}"
  tally=("${found[@]}") lock_iteration=''
  update_lock
  printf -v REPLY %.15g "${micros}e-6"
  record wait "$run_id" seconds:="$REPLY" reason="$judged_outcome"
  [[ $reset_seconds ]] && why='for the limit to reset'
  duration $((micros / SECOND))
  say "Waiting $REPLY $why." "$YELLOW"
  wait_until "$micros" is_wait_over
  next_story "$1" && prepare after-wait
  return 0
}

# Before the first story, and after a block that may have changed whether the checks pass. Fails only with an ending.
refresh_baseline() {
  local was_red=("${red_check[@]}")
  [[ $judged_outcome && ${#was_red[@]} == 0 && ! $aside_kept ]] && return
  check_baseline || return
  ((${#was_red[@]} && ${#red_check[@]})) || return 0
  [[ $judged_outcome == checks-failed ]] || still_cannot_start "${was_red[@]}" "${red_check[@]}" || return 0
  check_ending 'A story was blocked by checks that fail without it, and the next would be too' 2 "${red_check[@]}"
  return 1
}

# Every story is marked passed. The ending stands unless one of them is opened again.
confirm_completion() {
  local just_proven=()
  [[ $judged_outcome == passed ]] && just_proven=("${attempt_commands[@]}")
  recheck_stories "${just_proven[@]}" || return
  [[ $REPLY ]] && return
  timestamp
  put "$COMPLETE" "$REPLY$LF"
  return 1
}
