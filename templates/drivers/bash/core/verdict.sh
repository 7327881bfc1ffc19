# What an attempt came to, from the facts about it. This is pure.

FAILED_ATTEMPTS=(timeout uncommitted no-change checks-failed unfinished)

costs_an_attempt() { # OUTCOME
  has "$1" "${FAILED_ATTEMPTS[@]}"
}

# A failed check is three words: its command, its exit code, which is empty at a timeout, and the end of its output.
describe_failure() { # COMMAND EXIT_CODE [TAIL]
  if [[ $2 ]]; then REPLY="the check \`$1\` exited $2"; else REPLY="the check \`$1\` timed out"; fi
}

# Only the checks now stand between this attempt and a pass.
is_ready_for_checks() { # FACTS...
  local status has_work uncommitted "$@"
  [[ $status == passed && $has_work && ! $uncommitted ]]
}

# Gives the outcome, and the reason in words that follow "failed: ". The first row that applies decides. The facts:
#   status          what the agent left its story marked as
#   has_work        the story has committed work, from this attempt or an earlier one
#   uncommitted     why some of the work is in no commit, if some is not
#   check_failure   the description of the check that failed, if one did
verdict() { # FACTS...
  local status fault timed_out has_work uncommitted check_failure "$@"
  if [[ $status == blocked ]]; then
    found=(blocked 'the agent marked it blocked')
  elif is_ready_for_checks "$@" && [[ ! $check_failure ]]; then
    found=(passed '')
  elif [[ $fault == limit ]]; then
    found=(rate-limited 'the agent hit a rate or usage limit')
  elif [[ $fault == outage ]]; then
    found=(outage "the agent's provider is down or out of reach")
  elif [[ $fault && $fault != story ]]; then
    found=(agent-error 'the agent could not work')
  elif [[ $timed_out ]]; then
    found=(timeout 'the agent ran out of time')
  elif [[ $uncommitted ]]; then
    found=(uncommitted "$uncommitted")
  elif [[ $check_failure ]]; then
    found=(checks-failed "$check_failure")
  elif [[ $status == passed ]]; then
    found=(no-change 'it was marked passed with no work behind it')
  elif [[ $fault ]]; then
    found=(unfinished 'the agent ended with an error')
  else
    found=(unfinished 'the agent ended without marking it passed')
  fi
}
