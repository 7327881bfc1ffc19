# Whether a story's commits hold work, and all of it.

MEMORY_FILES=(CLAUDE.md AGENTS.md GEMINI.md)
MOST_NAMES=5
# Where agent CLIs and their hooks keep transcripts, logs and permissions. Any other dotfile may be a story's work.
SESSION_FILES=(
  '^[.](history|specstory)/'
  '^[.]aider[.](chat|input|llm|tags)[.]'
  '^[.]claude/settings[.]local[.]json$'
  '^[.][^/]+/(history|logs|sessions|transcripts)/'
  '^([.][^/]+/|logs/)?[^/]+[.]log$'
)

is_session_file() { # FILE
  local pattern
  for pattern in "${SESSION_FILES[@]}"; do [[ $1 =~ $pattern ]] && return 0; done
  return 1
}

# A note in a memory file is not the work of the current story, unless the story names that file.
is_real_work() { # WORK_FILES
  local file name
  [[ $1 ]] || return
  put "$scratch/in" "$1$LF"
  while IFS= read -r file; do
    unquote "$file"
    name=${REPLY##*/}
    if ! has "$name" "${MEMORY_FILES[@]}" || [[ $story_text == *"$name"* ]]; then return 0; fi
  done <"$scratch/in"
  return 1
}

# The true names of the pointers to other repositories.
pointers_in() { # CHANGES
  found=()
  [[ $1 == *" $GITLINK "* ]] || return 0
  filter "$1" awk -v mode="$GITLINK" '$2 == mode'
  files_of "$REPLY"
  true_names "$REPLY"
}

# Git commits only a pointer to a repository inside this one. Unless it is a submodule, its files are in no commit.
describe_nested_repository() { # CHANGES
  local entry pointer submodules=()
  pointers_in "$1"
  REPLY=''
  ((${#found[@]})) || return 0
  run_git config -z --file=.gitmodules --get-regexp '^submodule\..*\.path$'
  while IFS= read -r -d '' entry; do submodules+=("${entry#*"$LF"}"); done <"$scratch/out"
  for pointer in "${found[@]}"; do
    has "$pointer" "${submodules[@]}" && continue
    REPLY="$pointer was committed as a repository of its own, so its files are in no commit"
    return
  done
}

name_files() { # FILES
  local more=''
  count_lines "$1"
  ((REPLY > MOST_NAMES)) && more=" and $((REPLY - MOST_NAMES)) more"
  first_files "$MOST_NAMES" "$1"
  join_with ', ' "${found[@]}"
  REPLY+=$more
}
