# Every way out of the loop is an ending: why, in a word and in a sentence, and what to do next.

# An ending is returned: the function that meets one sets it and fails, and so does each caller, up to run_driver.
ending_reason='' ending_message='' ending_next='' ending_code=0

NEXT_FEATURE='Then start the next feature with plop-ralph next, or put new stories and a new branchName in prd.json.'

set_ending() { # REASON MESSAGE NEXT [EXIT_CODE]
  ending_reason=$1 ending_message=$2 ending_next=$3 ending_code=${4:-1}
}

call_for_person() { # REASON HEADLINE
  local id=${prd_blocked[0]%% *} from_parked=''
  if [[ ${prd_blocked[0]} == *refs/ralph/parked/* ]]; then
    from_parked="To start from its parked work, git cherry-pick that ref first, or instead run: plop-ralph retry $id$LF"
  fi
  indented_at_most 20 "${prd_blocked[@]}"
  set_ending "$1" "$2$LF$REPLY" "Fix the cause, and run: $SELF mark ${id:-ID} todo$LF$from_parked$CARRY_ON" 2
}

halt_ending() { # REASON SITUATION...
  local reason=$1
  shift
  local limit "$@"
  case $reason in
    complete) set_ending "$reason" 'Every story has passed.' "Review $prd_branch, and merge it.$LF$NEXT_FEATURE" 0 ;;
    stop-requested) set_ending "$reason" 'A stop was requested.' "$CARRY_ON" 0 ;;
    needs-person) call_for_person "$reason" 'The stories left are blocked, or wait on blocked ones:' ;;
    blocked-streak) call_for_person "$reason" 'Three stories in a row were blocked:' ;;
    budget)
      spent_budget "$@"
      set_ending "$reason" "The budget for one run, loop.$REPLY, is spent." "$CARRY_ON"
      ;;
    iteration-limit) set_ending "$reason" "The iteration limit of $limit was reached." "$CARRY_ON" ;;
  esac
}

wait_limit_ending() { # RESET_SECONDS SETTINGS...
  local reset_seconds=$1 when
  shift
  local max_wait_micros "$@"
  if [[ ! $reset_seconds ]]; then
    duration $((max_wait_micros / SECOND))
    set_ending wait-limit "The agent was still failing after $REPLY of waiting." "$CARRY_ON"
    return
  fi
  ask_jq '' '{when: (now + $seconds | floor | todate)}' --argjson seconds "$reset_seconds"
  duration "$reset_seconds"
  set_ending wait-limit "The agent's limit resets at $when, in $REPLY, which is longer than the loop may wait." \
    "Wait until then, or raise loop.maxWaitSeconds. $CARRY_ON"
}

# TAIL is what the agent's last failure said.
failure_ending() { # REASON TAIL RESET_SECONDS SETTINGS...
  local last_lines=' It printed nothing.' login="see the agent's own help"
  indented_text "$2"
  [[ $2 ]] && last_lines=" Its last lines:$LF$REPLY"
  case $1 in
    login) set_ending "$1" "The agent could not log in.$last_lines" "Log in: ${preset_login:-$login}. $CARRY_ON" ;;
    credit) set_ending "$1" "The agent's account is empty.$last_lines" "Add credit to it. $CARRY_ON" ;;
    agent-errors) set_ending "$1" "The agent failed three times in a row.$last_lines" "Fix the cause. $CARRY_ON" ;;
    wait-limit) wait_limit_ending "${@:3}" ;;
  esac
}

# For a check that no story can be expected to get past. WHY says how the loop knows.
check_ending() { # WHY EXIT_CODE FAILED_CHECK...
  local output rule='A check must end by itself, and work in /bin/sh (cmd.exe on Windows).'
  last_ten_lines "$5"
  indented "${found[@]}"
  output=${REPLY:+$LF}$REPLY
  describe_failure "${@:3}"
  set_ending checks "$1: $REPLY.$output" "Fix it, or its bullet in $PROMPT. $rule$LF$CARRY_ON" "$2"
}

# Fails, with the ending, once a signal has come.
check_for_signal() {
  [[ $interruption ]] || return 0
  set_ending signal "Stopped by $interruption." "Nothing was lost. $CARRY_ON" "$interruption_code"
  return 1
}
