# The quality checks: reading them from the prompt, and running them.

# How sh says that a command cannot be run or found.
CANNOT_START=(126 127)

# What run_checks found: the results as JSON with no brackets, and the check that failed. See describe_failure.
check_results='' failed_check=()

# The command in a bullet that is one code span.
code_span() { # FENCE REST
  local span=${2%"$1"}
  [[ $2 == *"$1" && $span != *\` && " $span " != *[!\`]"$1"[!\`]* && $span == *[![:space:]]* ]] || return
  [[ $span == ' '*' ' ]] && span=${span:1:${#span}-2}
  REPLY=$span
}

# The bullets under "## Quality Requirements" that are one code span. The loop validates prd.json itself.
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
  (($1 % STILL_RUNNING_SECONDS)) && return
  duration "$1"
  say "  still running, $REPLY" "$DIM"
}

check_has_finished() { false; }
check_catch_up() { false; }

# Runs a program whose output goes only to the log. COMMAND is how the log names it. If it fails, gives its last lines.
run_quietly() { # COMMAND TIMEOUT_MICROS LOG FILE ARGUMENT...
  append "$3" "$LF\$ $1$LF"
  run_child check "$2" "$3" /dev/null "${@:4}"
  REPLY=''
  [[ $child_exit_code == 0 ]] && return
  [[ -s $scratch/tail && ! $interruption ]] && ask_jq "$JQ_TEXT $JQ_TAIL" '{REPLY: ($tail | last_lines(40))}' \
    --rawfile tail "$scratch/tail" --argjson tail_bytes "$TAIL_BYTES"
  return 1
}

show_result() { # COMMAND EXIT_CODE TAIL
  local line
  duration "$child_seconds"
  case $2 in
    0) say "  check ok: $1 ($REPLY)" "$GREEN" ;;
    '') say "  check FAILED: $1 (timed out)" "$RED" ;;
    *) say "  check FAILED: $1 (exit $2)" "$RED" ;;
  esac
  last_ten_lines "$3"
  for line in "${found[@]}"; do say "    $line" "$DIM"; done
}

result_json() { # COMMAND EXIT_CODE TAIL
  local fields=(command="$1" exitCode:="$2" seconds:="$child_seconds")
  [[ $2 ]] || fields+=(timedOut:=true)
  json_string "$3"
  [[ $2 == 0 ]] || fields+=(tail:="$REPLY")
  json_object "${fields[@]}"
}

# Runs the checks in order, up to the first that fails. After an interruption the results prove nothing.
run_checks() { # TIMEOUT_MICROS LOG COMMAND...
  local command result
  check_results='' failed_check=()
  for command in "${@:3}"; do
    run_quietly "$command" "$1" "$2" /bin/sh -c "$command"
    [[ $interruption ]] && return
    result=("$command" "$child_exit_code" "$REPLY")
    show_result "${result[@]}"
    result_json "${result[@]}"
    check_results+=${check_results:+,}$REPLY
    if [[ $child_exit_code != 0 ]]; then
      failed_check=("${result[@]}")
      return
    fi
  done
}

cannot_start() { # COMMAND EXIT_CODE TAIL
  has "$2" "${CANNOT_START[@]}" || [[ ${3%%"$LF"*} == '/bin/sh: '*[Ss]'yntax error'* ]]
}

# A check that cannot start gets one attempt, since a new project's first story may be what installs it.
still_cannot_start() { # FAILED_CHECK_BEFORE... FAILED_CHECK_NOW...
  (($# == 6)) && [[ $1 == "$4" ]] && cannot_start "${@:1:3}" && cannot_start "${@:4}"
}
