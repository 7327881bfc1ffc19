# The quality checks: reading them from the prompt, and running them.

# The results as JSON, with no brackets. The other two are of the check that failed.
check_results='' check_failure='' check_tail=''

# The command in a bullet that is one code span.
code_span() { # FENCE REST
  local span=${2%"$1"}
  [[ $2 == *"$1" && $span != *\` && " $span " != *[!\`]"$1"[!\`]* && $span == *[![:space:]]* ]] || return
  [[ $span == ' '*' ' ]] && span=${span:1:${#span}-2}
  REPLY=$span
}

# The bullets under "## Quality Requirements" that are one code span. The driver validates prd.json itself.
read_checks() {
  local line in_section='' bullet='^[-*] +(`+)(.*)$' commands=()
  read_lines "$PROMPT"
  for line in "${found[@]}"; do
    if [[ $line == '# '* || $line == '## '* ]]; then
      trim "$line"
      in_section=''
      [[ $REPLY == '## Quality Requirements' ]] && in_section=true
    elif [[ $in_section && $line == [-*]* ]] && trim "$line" && [[ $REPLY =~ $bullet ]]; then
      if code_span "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"; then
        has "$REPLY" "${validity_checks[@]}" || commands+=("$REPLY")
      else
        warn "This bullet in $PROMPT is not one code span, so it is not run: $line"
      fi
    fi
  done
  found=("${commands[@]}")
}

check_output() {
  tail -c "$TAIL_BYTES" >"$scratch/tail"
}

check_tick() { # SECONDS
  (($1 % HEARTBEAT_SECONDS)) && return
  duration "$1"
  say "  still running, $REPLY" "$DIM"
}

check_catch_up() { false; }

describe_failure() { # COMMAND
  local line last_lines=() status="exit $child_exit"
  check_failure="the check \`$1\` exited $child_exit"
  [[ $child_timed_out ]] && status='timed out' check_failure="the check \`$1\` timed out"
  say "  check FAILED: $1 ($status)" "$RED"
  ask_jq "$JQ_SHORTEN $JQ_TAIL" '$tail | {check_tail: last_lines(40), last_lines: (last_lines(10) | split("\n"))}' \
    --rawfile tail "$scratch/tail" --argjson tail_bytes "$TAIL_BYTES"
  for line in "${last_lines[@]}"; do say "    $line" "$DIM"; done
}

# Runs the checks in order, up to the first that fails.
run_checks() { # TIMEOUT_MICROS LOG COMMAND...
  local command tail_json=''
  for command in "${@:3}"; do
    must append "$2" "$LF\$ $command$LF"
    run_child check "$1" "$2" /dev/null /bin/sh -c "$command"
    [[ $interruption ]] && return
    if [[ $child_exit == 0 ]]; then
      duration "$child_seconds"
      say "  check ok: $command ($REPLY)" "$GREEN"
    else
      describe_failure "$command"
      json_string "$check_tail"
      tail_json=$REPLY
    fi
    json_object command="$command" exitCode:="$child_exit" timedOut:="$child_timed_out" seconds:="$child_seconds" \
      tail:="$tail_json"
    check_results+=${check_results:+,}$REPLY
    [[ $check_failure ]] && return
  done
}
