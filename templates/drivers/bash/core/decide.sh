# What comes next: a story, a wait or the end. This is pure.

LONGEST_STREAK=3
LONGEST_BACKOFF_MICROS=$((900 * SECOND))
PROVIDERS_OUTCOMES=(rate-limited outage)

# A tally is what one run has used so far. The last two count since the agent last worked.
EMPTY_TALLY=(iterations=0 tokens=0 cost=0 blocked_in_a_row=0 errors_in_a_row=0 waits=0 waited_micros=0)

# Gives a tally with each field once. Of two values for a field, the later stands.
make_tally() { # FIELD...
  local iterations tokens cost blocked_in_a_row errors_in_a_row waits waited_micros "$@"
  found=(iterations="$iterations" tokens="$tokens" cost="$cost" blocked_in_a_row="$blocked_in_a_row"
    errors_in_a_row="$errors_in_a_row" waits="$waits" waited_micros="$waited_micros")
}

# Gives the name of the budget that is spent, and fails if none is.
spent_budget() { # SETTINGS... TALLY...
  local budget_cost budget_tokens cost tokens "$@"
  if [[ $budget_cost ]] && ((cost >= budget_cost)); then
    REPLY=budgetUsd
  elif [[ $budget_tokens ]] && ((tokens >= budget_tokens)); then
    REPLY=budgetTokens
  else
    return 1
  fi
}

# Gives `go`, or the reason to halt. The situation includes the settings and the tally.
decide() { # SITUATION...
  local all_passed has_ready_story stop_requested limit blocked_in_a_row iterations "$@"
  if [[ $all_passed ]]; then
    REPLY=complete
  elif [[ $stop_requested ]]; then
    REPLY='stop-requested'
  elif [[ ! $has_ready_story ]]; then
    REPLY='needs-person'
  elif ((blocked_in_a_row >= LONGEST_STREAK)); then
    REPLY='blocked-streak'
  elif spent_budget "$@"; then
    REPLY=budget
  elif ((iterations >= limit)); then
    REPLY='iteration-limit'
  else
    REPLY=go
  fi
}

needs_retry() { # OUTCOME
  has "$1" agent-error "${PROVIDERS_OUTCOMES[@]}"
}

# ADVANCED says that the agent changed the story's work, even if it was then cut off.
count_iteration() { # OUTCOME BLOCKED ADVANCED TALLY...
  local outcome=$1 blocked=$2 advanced=$3 changes=()
  shift 3
  local iterations blocked_in_a_row errors_in_a_row "$@"
  has "$outcome" "${PROVIDERS_OUTCOMES[@]}" || changes+=(iterations=$((iterations + 1)))
  [[ $blocked ]] && changes+=(blocked_in_a_row=$((blocked_in_a_row + 1)))
  [[ $outcome == passed ]] && changes+=(blocked_in_a_row=0)
  if [[ $outcome == agent-error ]]; then errors_in_a_row=$((errors_in_a_row + 1)); else errors_in_a_row=0; fi
  if [[ $advanced ]] || ! needs_retry "$outcome"; then changes+=(waits=0 waited_micros=0); fi
  make_tally "$@" "${changes[@]}" errors_in_a_row="$errors_in_a_row"
}

count_wait() { # MICROS TALLY...
  local micros=$1
  shift
  local waits waited_micros "$@"
  make_tally "$@" waits=$((waits + 1)) waited_micros=$((waited_micros + micros))
}

backoff() { # RETRY_MICROS WAITS
  local micros=$1 doublings=$2
  while ((doublings-- > 0 && micros < LONGEST_BACKOFF_MICROS)); do micros=$((micros * 2)); done
  REPLY=$((micros < LONGEST_BACKOFF_MICROS ? micros : LONGEST_BACKOFF_MICROS))
}

# After a fault that was not the story's, gives `wait` and for how long, or `end` and why.
# RESET_SECONDS is the time until a limit resets, if the agent gave one.
decide_retry() { # FAULT RESET_SECONDS SETTINGS... TALLY...
  local fault=$1 reset_micros=$((${2:-0} * SECOND))
  shift 2
  local retry_micros max_wait_micros errors_in_a_row waits waited_micros "$@"
  local remaining=$((max_wait_micros - waited_micros)) wanted
  if [[ $fault == login || $fault == credit ]]; then
    found=(end "$fault")
  elif ((errors_in_a_row >= LONGEST_STREAK)); then
    found=(end agent-errors)
  elif ((remaining < reset_micros || remaining < 1000)); then
    found=(end wait-limit)
  else
    backoff "$retry_micros" "$waits"
    wanted=$REPLY
    # A reset time that did not hold the first time is not trusted to be long enough.
    if ((reset_micros && (waits == 0 || reset_micros + SECOND > wanted))); then wanted=$((reset_micros + SECOND)); fi
    ((wanted > remaining)) && wanted=$remaining
    found=(wait $((wanted + 500 - (wanted + 500) % 1000)))
  fi
}
