# Counting what the agent reports against the budgets, and the summary at the end of a run.

count_usage() { # TOKENS COST TALLY...
  local new_tokens=$1 new_cost=$2
  shift 2
  local tokens cost "$@"
  make_tally "$@" tokens=$((tokens + new_tokens)) cost=$((cost + new_cost))
}

warn_of_blind_budget() { # TOKENS COST SETTINGS...
  local budget_cost budget_tokens "${@:3}"
  [[ $budget_cost && $2 == 0 ]] && warn 'The agent reported no cost, so loop.budgetUsd cannot stop this run.'
  [[ $budget_tokens && $1 == 0 ]] && warn 'The agent reported no tokens, so loop.budgetTokens cannot stop this run.'
}

print_story_counts() {
  load_backlog
  echo "$prd_passed passed, ${#prd_blocked[@]} blocked, $((prd_count - prd_passed - ${#prd_blocked[@]})) left"
}

# Tells the ending. STORY_COUNTS is empty if the backlog can no longer be read.
summarize() { # STORY_COUNTS SECONDS TALLY...
  local iterations tokens cost "${@:3}"
  local tell=complain colour=$RED plural=s token_text='tokens unknown' cost_text='cost unknown'
  ((ending_code == 0)) && tell=say colour=$GREEN
  ((iterations == 1)) && plural=''
  ((tokens)) && token_text="$tokens tokens"
  # The digit that is added makes a half round up.
  ((cost)) && printf -v cost_text '$%.*f' $((cost < 1000000 ? 4 : 2)) "$cost.1e-8"

  "$tell" "$LF$ending_message" "$colour"
  [[ $1 ]] && say "  Stories: $1"
  duration "$2"
  say "  This run: $iterations iteration$plural, $REPLY, $token_text, $cost_text"
  "$tell" "Next: $ending_next"
}
