# One run of the agent.

# A record of all that `blame` needs, but for what only the repo can tell. The rest is in the output_ variables.
agent_symptoms=()
agent_timed_out=''

# The seconds by which local time is ahead of UTC.
utc_offset() {
  must date +%z
  REPLY=$((${REPLY:0:1}1 * (10#${REPLY:1:2} * 3600 + 10#${REPLY:3:2} * 60)))
}

# The time until a limit resets, if the agent gave one. It may start jq, so it is worked out only for a limit.
agent_reset_seconds() {
  local time
  now
  time=$REPLY
  if [[ ! $output_resets_at ]]; then
    utc_offset
    seconds_until_reset "${output_error:-$output_last_lines}" "$time" "$REPLY"
  elif ((output_resets_at > time)); then
    REPLY=$((output_resets_at - time))
  else
    REPLY=''
  fi
}

# Runs it on the current story. The pairs are added to its environment.
run_agent() { # MODEL LOG NAME=VALUE...
  local given launch stdin=/dev/null extra_env=("RALPH_STORY_ID=$story_id" "RALPH_BRIEF=$PWD/$BRIEF" "${@:3}")
  read_bytes "$PROMPT"
  given=$REPLY
  read_bytes "$BRIEF"
  given+=$REPLY
  agent_launch "$1"
  launch=("${found[@]}")
  [[ $runner_stdin ]] && stdin=$PROMPT
  remove "$USAGE_FILE"
  start_output
  run_child agent "$story_timeout_micros" "$2" "$stdin" "${launch[@]}"
  finish_output

  if [[ $child_exit_code ]]; then agent_timed_out=''; else agent_timed_out=true; fi
  agent_symptoms=(exit_code="$child_exit_code" named_fault="$output_fault" error_event="$output_error"
    last_lines="$output_last_lines" sent_final_event="$output_sent_final_event" was_silent="$output_was_silent"
    given="$given" story_text="$story_text")
}
