# The loop: what comes next, when to wait, and when to end.

LONGEST_WAIT_MICROS=900000000
AGAIN="Carry on with: $SELF"
streak_blocked=0 streak_errors=0 streak_waits=0 streak_waited_micros=0

needs_person() { # REASON HEADLINE
  local id=${prd_blocked[0]%% *}
  indented "${prd_blocked[@]}"
  end_with "$1" "$2$LF$REPLY" "Mend the cause, then: $SELF mark ${id:-ID} todo && $SELF" 2
}

# Picks the next story, unless the run is over.
next_story() { # LIMIT
  local spent=''
  load_prd
  stop_if_signalled
  if ((prd_passed == prd_count)); then
    timestamp
    must put "$COMPLETE" "$REPLY$LF"
    end_with complete 'Every story has passed.' "Review $run_branch, and merge it." 0
  fi
  [[ -e $STOP ]] && end_with stop-requested 'A stop was requested.' "$AGAIN" 0
  pick_story || needs_person needs-person 'The stories left are blocked, or wait on blocked ones:'
  ((streak_blocked >= 3)) && needs_person blocked-streak 'Three stories in a row were blocked:'
  [[ $budget_tokens ]] && ((total_tokens >= budget_tokens)) && spent=budgetTokens
  [[ $budget_cost ]] && ((total_cost >= budget_cost)) && spent=budgetUsd
  [[ $spent ]] && end_with budget "The budget for one run, loop.$spent, is spent." "$AGAIN"
  ((total_iterations < $1)) || end_with iteration-limit "The iteration limit of $1 was reached." "$AGAIN"
}

stop_if_agent_cannot_work() {
  local ending='' login=$preset_login
  [[ $verdict_outcome == agent-error ]] || return 0
  [[ $login ]] || login="see the agent's own help"
  indented_text "$agent_tail"
  [[ $agent_tail ]] && ending=" Its last lines:$LF$REPLY"
  case $agent_failure in
    login) end_with login "The agent could not log in.$ending" "Log in: $login. $AGAIN" ;;
    credit) end_with credit "The agent's account is empty.$ending" "Add credit to it. $AGAIN" ;;
  esac
  ((streak_errors < 3)) ||
    end_with agent-errors "The agent failed three times in a row.$ending" "Mend the cause. $AGAIN"
}

warn_of_blind_budget() {
  [[ $budget_cost && $agent_cost == 0 ]] && warn 'The agent reported no cost, so loop.budgetUsd cannot stop this run.'
  [[ $budget_tokens && $agent_tokens == 0 ]] &&
    warn 'The agent reported no tokens, so loop.budgetTokens cannot stop this run.'
}

wait_to_retry() { # REASON
  local remaining=$((max_wait_micros - streak_waited_micros)) micros millis seconds deadline
  if ((remaining < 1000)); then
    duration $((max_wait_micros / 1000000))
    end_with wait-limit "The agent was still failing after $REPLY of waiting." "$AGAIN"
  fi
  micros=$(((retry_micros > 0 ? retry_micros : 1) << (streak_waits < 30 ? streak_waits : 30)))
  ((micros > LONGEST_WAIT_MICROS)) && micros=$LONGEST_WAIT_MICROS
  ((micros > remaining)) && micros=$remaining
  millis=$(((micros + 500) / 1000))
  streak_waits=$((streak_waits + 1)) streak_waited_micros=$((streak_waited_micros + millis * 1000))
  lock_iteration=''
  write_lock
  printf -v seconds %.12g "${millis}e-3"
  record wait "$run_id" seconds:="$seconds" reason="$1"
  duration $((millis / 1000))
  say "Waiting $REPLY before trying again." "$YELLOW"
  # The clock also ends it, since the machine may sleep.
  deadline=$((SECONDS + millis / 1000 + 1))
  while ((millis > 0 && SECONDS <= deadline)) && [[ ! $interruption && ! -e $STOP ]]; do
    sleep_millis $((millis < 200 ? millis : 200))
    millis=$((millis - 200))
  done
}

# Ends only by end_with.
run_loop() { # LIMIT
  next_story "$1"
  check_baseline
  while :; do
    next_story "$1"
    iterate $((total_iterations + 1)) "$1"
    [[ $verdict_outcome == rate-limited ]] || total_iterations=$((total_iterations + 1))
    if [[ $verdict_outcome == agent-error ]]; then streak_errors=$((streak_errors + 1)); else streak_errors=0; fi
    [[ $verdict_outcome == passed ]] && streak_blocked=0
    [[ $settled_blocked ]] && streak_blocked=$((streak_blocked + 1))
    stop_if_agent_cannot_work
    if has "$verdict_outcome" rate-limited agent-error; then
      next_story "$1"
      wait_to_retry "$verdict_outcome"
      next_story "$1"
      settle_in after-wait
    else
      streak_waits=0 streak_waited_micros=0
      warn_of_blind_budget
    fi
  done
}
