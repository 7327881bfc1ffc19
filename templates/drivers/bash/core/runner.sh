# The agent's command line, from the runner in prd.json.

SENTINELS=('{PROMPT}' '{PROMPT_FILE}')
UTF8_LINE=$'^([^\200-\377]|([\302-\337]|\340[\240-\277]|[\341-\354\356\357][\200-\277]|\355[\200-\237]|'
UTF8_LINE+=$'(\360[\220-\277]|[\361-\363][\200-\277]|\364[\200-\217])[\200-\277])[\200-\277])*$'

find_runner() {
  local remedy='Install it, or change runner.command in prd.json.'
  [[ $preset_install ]] && remedy="Install it: $preset_install"
  find_program "$runner_command" || refuse "The runner $runner_command is not on PATH." "$remedy"
}

require_prompt() {
  [[ -f $PROMPT ]] || refuse "There is no $PROMPT." 'Bring it back with git, or run plop-ralph --rebuild-meta.'
}

without_model() { # ARGUMENT...
  found=()
  while (($#)); do
    if has "$1" "${preset_model_flags[@]}"; then
      if [[ ${2--} == -* ]] || has "$2" "${SENTINELS[@]}"; then
        refuse "runner.args has a dangling $1 with no value." 'Give it a value in prd.json, or remove it.'
      fi
      shift
    elif ! has "${1%%=*}" "${preset_model_flags[@]}"; then
      found+=("$1")
    fi
    shift
  done
}

# The arguments for this model, with the sentinels still in place.
runner_args() { # MODEL
  local model=$1 trap
  found=("${runner_words[@]}")
  [[ $model ]] && without_model "${found[@]}"
  if [[ ! $runner_stdin ]] && ! has '{PROMPT}' "${found[@]}" && ! has '{PROMPT_FILE}' "${found[@]}"; then
    warn 'runner.args has no {PROMPT} sentinel, so the prompt is appended.'
    found+=('{PROMPT}')
  fi
  for trap in "${preset_traps[@]}"; do
    case ${trap%% *} in
      root) ((UID == 0)) ;;
      model) [[ $model ]] ;;
      model-without-provider) [[ $model && $model != */* ]] ;;
      *) false ;;
    esac && warn "${trap#* }"
  done
  [[ ! $model ]] || found+=(--model "$model")
}

# For showing only.
command_line() { # WORD...
  local word line=''
  for word; do
    REPLY=$word
    [[ $word == *[[:space:]\"\']* ]] && json_string "$word"
    line+=${line:+ }$REPLY
  done
  REPLY=$line
}

# Plain ASCII needs no second look.
is_prompt_utf8() { # TEXT
  [[ $1 != *[![:print:][:space:]]* ]] || ! grep -aqvE "$UTF8_LINE" "$PROMPT"
}

# The prompt, byte for byte, if it can travel as an argument of PROGRAM. If not, a sentence that points at it.
prompt_argument() { # PROGRAM
  local longest=120000
  [[ $WINDOWS ]] && longest=24000
  read_bytes "$PROMPT" && ((${#REPLY} <= longest)) && [[ $REPLY != -* ]] && ! is_shim "$1" &&
    is_prompt_utf8 "$REPLY" && return
  REPLY="Read $PROMPT and do what it says."
}

# The program and its arguments.
agent_launch() { # MODEL
  local arg prompt launch=()
  find_runner
  launch=("$REPLY")
  require_prompt
  prompt_argument "$REPLY"
  prompt=$REPLY
  runner_args "$1"
  for arg in "${found[@]}"; do
    case $arg in
      '{PROMPT}') launch+=("$prompt") ;;
      '{PROMPT_FILE}') launch+=("$PWD/$PROMPT") ;;
      *) launch+=("$arg") ;;
    esac
  done
  found=("${launch[@]}")
}
