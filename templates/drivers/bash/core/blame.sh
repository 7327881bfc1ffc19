# Whose fault a failed run of the agent was. This is pure.

# The provider's faults, `limit` and `outage`, are waited out. The `story`'s costs an attempt.
# The set-up's, which are `login`, `credit` and `setup` for any other, block nothing and end the run.

fault_in_event() { # TEXT
  ask_jq '' '{REPLY: [$table.failures[] | select(.pattern as $pattern | $text | test($pattern; "i"))][0].kind}' \
    --argjson table "$TABLE" --arg text "$1"
}

# Gives the fault that the last lines show, and whether one of them starts as a program's own error does.
# Words that the agent was given, or that are its story's subject, prove nothing.
read_last_lines() { # LAST_LINES STORY_TEXT GIVEN
  found=('' '')
  [[ $1 ]] || return 0
  # The last two can be too long for arguments.
  ask_jq '' '
    (input | split($separator)) as $texts | $texts[0] as $story | ($texts[1:] | add | ascii_downcase) as $echoed
    | def is_about_story: .topic as $topic | $topic != null and ($story | test($topic; "i"));
      def is_shown:
        .pattern as $pattern | any($lines | match($pattern; "gi").string; ascii_downcase | inside($echoed) | not);
    {found: [
      [$table.failures[] | select((is_about_story | not) and is_shown)][0].kind // "",
      if any($lines | split("\n")[]; test($table.errorLine; "i")) then "true" else "" end
    ]}' --raw-input --slurp --argjson table "$TABLE" --arg lines "$1" --arg separator "$SEPARATOR" <<<"$2$SEPARATOR$3"
}

# Gives nothing if the agent did not fail. The symptoms are what was seen of one run of it:
#   exit_code     empty at a timeout
#   named_fault   the fault that one of its events named outright
#   error_event   the text of its error event, unless it went on working after that
#   last_lines    the end of the output that was no event
#   acted         it changed a file or made a commit
#   claimed       it marked its story passed or blocked
#   given         the prompt and the brief, which it may echo
blame() { # SYMPTOMS...
  local exit_code named_fault error_event last_lines sent_final_event was_silent acted claimed given story_text "$@"
  local fault='' unknown_error=setup in_last_lines sounds_like_error
  # Only for an error that no rule knows does the work decide: an agent that got going is set up well enough.
  [[ $acted ]] && unknown_error=story

  if [[ $named_fault ]]; then
    fault=$named_fault
  elif [[ $error_event ]]; then
    fault_in_event "$error_event"
    fault=${REPLY:-$unknown_error}
  elif [[ $was_silent && ! $acted ]]; then
    fault=setup
  elif [[ $exit_code && $exit_code != 0 ]]; then
    read_last_lines "$last_lines" "$story_text" "$given"
    fault=${found[0]:-$unknown_error}
  elif [[ $exit_code && ! $claimed && ! $sent_final_event ]]; then
    # Some programs exit 0 whatever happened.
    read_last_lines "$last_lines" "$story_text" "$given"
    in_last_lines=${found[0]} sounds_like_error=${found[1]}
    if [[ $acted ]]; then
      fault=${sounds_like_error:+$in_last_lines}
    else
      fault=${in_last_lines:-${sounds_like_error:+setup}}
    fi
  fi
  REPLY=$fault
}
