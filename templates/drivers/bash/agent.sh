# One run of the agent, and why it failed if it did.

# `failed` means that it ended by itself, with an error. `failure` is limit, login or credit, where it is one of those.
agent_timed_out='' agent_failed='' agent_failure='' agent_error='' agent_tail='' agent_last_lines=''
# The usage is JSON.
agent_usage='' agent_tokens=0 agent_cost=0

# With no error event, words that the agent was given, or that are the story's subject, prove nothing.
failure_kind() { # GIVEN
  [[ $agent_error$agent_last_lines ]] || return 0
  must put "$scratch/given" "$1"
  must put "$scratch/story" "$story_text"
  ask_jq '' '{agent_failure: [$table.failures[] | . as $rule | select(
    if $error != "" then $error | test($rule.pattern; "i")
    elif .topic and ($story | test($rule.topic; "i")) then false
    else any($last_lines | match($rule.pattern; "gi").string | ascii_downcase;
      . as $words | $given | ascii_downcase | contains($words) | not)
    end)][0].kind}' --argjson table "$TABLE" --arg error "$agent_error" --arg last_lines "$agent_last_lines" \
    --rawfile given "$scratch/given" --rawfile story "$scratch/story"
}

run_agent() { # TIMEOUT_MICROS LOG FILE ARGUMENT...
  local given stdin=/dev/null extra_env=("RALPH_STORY_ID=$story_id" "RALPH_BRIEF=$PWD/$BRIEF")
  read_bytes "$PROMPT"
  given=$REPLY
  read_bytes "$BRIEF"
  given+=$REPLY
  [[ $runner_stdin ]] && stdin=$PROMPT
  remove "$USAGE_FILE"
  start_output
  run_child agent "$1" "$2" "$stdin" "${@:3}"
  finish_output

  agent_timed_out=$child_timed_out agent_failed='' agent_failure=''
  [[ ! $agent_timed_out && ($child_exit != 0 || $agent_error) ]] || return 0
  agent_failed=true
  [[ $interruption ]] || failure_kind "$given"
}
