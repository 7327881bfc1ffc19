# The command line.

USAGE="Usage: $SELF [N] [--model X] [--dry-run]
       $SELF mark ID STATUS [--note TEXT]

Runs a coding agent on the stories in prd.json, one at a time, and checks its work.

  N           The most iterations to run. The default is loop.maxIterations, or 10.
  --model X   Use this model for every story.
  --dry-run   Show the next story, the agent's command, the checks and the limits.
  mark        Set a story's status: todo, in_progress, passed or blocked.

To stop after the current iteration, create the file $STOP
Exit 0: all passed, or stopped on request. 1: an error or a limit. 2: a person is needed.
More is in .ralph/RUNBOOK.md."

words=() flag_value='' wants_help='' wants_dry_run=''

misuse() { # CAUSE
  refuse "$1" "See: $SELF --help"
}

parse_arguments() { # ARGUMENT...
  local valued=--model
  [[ $1 == mark ]] && valued=--note
  while (($#)); do
    case $1 in
      "$valued" | "$valued"=*)
        if [[ $1 == *=* ]]; then
          flag_value=${1#*=}
        else
          (($# > 1)) || misuse "$valued needs a value."
          shift
          flag_value=$1
        fi
        [[ $valued == --model && $flag_value != [!-]* ]] && misuse "$valued needs a value."
        ;;
      --help | -h) wants_help=true ;;
      -*)
        [[ $1 == --dry-run && $valued == --model ]] || misuse "Unknown argument: $1"
        wants_dry_run=true
        ;;
      *) words+=("$1") ;;
    esac
    shift
  done
}

dry_run() { # [MAX_ITERATIONS]
  local command checks limits=()
  ask_backlog 'view + {limits: (
    settings + ({maxIterations: $limit, timeoutSeconds: next_story.timeoutSeconds} | del(.[] | nulls))
    | {maxIterations, timeoutSeconds, stuckThreshold, retrySeconds, maxWaitSeconds, budgetUsd, budgetTokens}
    | to_entries | map(select(.value) | "\(.key) \(.value + 0)"))}' --argjson limit "${1:-null}"
  found=("${runner_words[@]}")
  use_story "$prd_next" && runner_args "${run_model:-$story_model}"
  command_line "$runner_command" "${found[@]}"
  command=$REPLY
  read_checks
  checks=("${found[@]}" "${story_checks[@]}")
  find_program "$runner_command" || warn "The runner $runner_command is not on PATH."
  say "Branch: $prd_branch"
  say "Next story: ${story_id:-none}${story_id:+ }$story_title"
  say "Agent: $command"
  indented "${checks[@]}"
  say "Checks:$LF${REPLY:-    none}"
  indented "${limits[@]}"
  say "Limits:$LF$REPLY"
}

print_error() { # CAUSE REMEDY
  complain "Error: $1" "$RED"
  complain "Next: $2"
}

dispatch() { # ARGUMENT...
  local folder=. count='^[1-9][0-9]{0,8}$'
  parse_arguments "$@"
  set -- "${words[@]}"
  if [[ $wants_help ]]; then
    say "$USAGE"
    return
  fi
  [[ $0 == */* ]] && folder=${0%/*}
  CDPATH='' cd -- "$folder/.." && cd -P . || return
  run_env+=("PWD=$PWD")
  type -P jq >/dev/null || refuse 'This loop needs jq, which is not on PATH.' 'Install it: see https://jqlang.org'
  if [[ $1 == mark ]]; then
    [[ $2 && $3 && $# == 3 ]] || misuse "mark needs a story's id and a status."
    mark "$2" "$3" "$flag_value"
    return
  fi
  [[ $# == 0 || ($# == 1 && $1 =~ $count) ]] || misuse "N must be one whole number from 1, not: $*"
  run_model=$flag_value
  if [[ $wants_dry_run ]]; then dry_run "$1"; else run_driver "$1"; fi
}

main() { # ARGUMENT...
  dispatch "$@"
  exit $?
}

# Bash reads a script as it goes. This call never returns, so the file may be replaced while it runs.
main "$@"
