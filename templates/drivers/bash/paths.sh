# The shell's own settings, where things are, relative to the repo root, and what kind of file each path is.

# The environment of the agent, the checks and git. It is copied first, before a name in this file can replace one.
run_env=()
# shellcheck disable=SC2013 # A name is one word.
for ralph_name in $(awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/) print name }'); do
  [[ ${!ralph_name+set} ]] && run_env+=("$ralph_name=${!ralph_name}")
done

# A function gives text in REPLY and a list in `found`, since `refuse` could not end the run from inside $(...).
# The empty string is false.
found=()

# To the driver, text is bytes.
export LC_ALL=C
set +o allexport +o errexit +o noclobber +o noglob +o nounset
shopt -s dotglob nullglob
shopt -u patsub_replacement 2>/dev/null

WINDOWS=''
[[ $OSTYPE == msys* || $OSTYPE == cygwin* ]] && WINDOWS=true
RUNTIME='sh'
SELF='bash .ralph/ralph.sh'
LF=$'\n'
CR=$'\r'
TAB=$'\t'
BOM=$'\xef\xbb\xbf'

PRD=prd.json
PROMPT=.ralph/prompt.md
RULES=.ralph/rules.md
PROGRESS=.ralph/progress.txt
LOCK=.ralph/.lock
COMPLETE=.ralph/.complete
COMMIT_FAILURE=.ralph/.commit-failure
STOP=.ralph/.stop
RUNS=.ralph/runs
BRIEF=.ralph/runs/brief.md
JOURNAL=.ralph/runs/journal.jsonl
USAGE_FILE=.ralph/runs/usage.json
RUNTIME_FILES=("$PROGRESS" "$LOCK" "$COMPLETE" "$COMMIT_FAILURE" "$STOP")

has() { # ITEM LIST...
  local wanted=$1 item
  shift
  for item; do [[ $item == "$wanted" ]] && return 0; done
  return 1
}

# Runtime files are never a change. Control files steer the loop. Everything else is work.
kind_of() { # FILE
  if [[ $1 != "$PRD" && $1 != .ralph/* ]]; then
    REPLY=work
  elif [[ $1/ == "$RUNS"/* || ($1 == *.log && $1 != */*/*) ]] || has "$1" "${RUNTIME_FILES[@]}"; then
    REPLY=runtime
  else
    REPLY=control
  fi
}

only() { # KIND FILE...
  local kind=$1 file
  shift
  found=()
  for file; do
    kind_of "$file"
    [[ $REPLY == "$kind" ]] && found+=("$file")
  done
}
