# Where things are, relative to the top of the work tree, and what kind of file each path is.

WINDOWS=''
[[ $OSTYPE == msys* || $OSTYPE == cygwin* ]] && WINDOWS=true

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

# A pathspec for everything but the loop's own files.
WORK_PATHS=(. ":(exclude)$PRD" ':(exclude).ralph')

# In a list of files, a name with a line break, a quote or the like is in quotes, as git prints it and reads it.
LOGS='runs(/.*)?|[^/]*[.]log'
DESKTOP_FILES='(.*/)?([.]DS_Store|Thumbs[.]db|[.][^/]*[.]sw[op])'
RUNTIME_PATTERN="^\"?[.]ralph/(progress[.]txt|[.](lock|complete|commit-failure|stop)|$LOGS|$DESKTOP_FILES)\"?\$"

# Runtime files are never a change. Control files steer the loop. Everything else is work.
AWK_KIND_OF='
  function kind_of(file) {
    if (file == "prd.json") return "control"
    if (file !~ /^"?[.]ralph\//) return "work"
    return file ~ runtime_pattern ? "runtime" : "control"
  }
'

is_runtime_file() { # FILE
  [[ $1 =~ $RUNTIME_PATTERN ]]
}

only() { # KIND FILES
  filter "$2" awk -v kind="$1" -v runtime_pattern="$RUNTIME_PATTERN" "$AWK_KIND_OF kind_of(\$0) == kind"
}

# A repository inside this one is listed as its folder, with a slash at the end.
folders_in() { # FILES
  filter "$1" awk '/\/"?$/'
}

# The true name of a file in a list.
unquote() { # FILE
  local escaped
  REPLY=$1
  [[ $1 == \"* ]] || return 0
  escaped=${1:1:${#1}-2}
  # shellcheck disable=SC2059 # A format has the escapes that git writes.
  printf -v REPLY -- "${escaped//\%/%%}"
}

# The true names of the files of a short list.
true_names() { # FILES
  local file names=()
  split_lines "$1"
  for file in "${found[@]}"; do
    unquote "$file"
    names+=("$REPLY")
  done
  found=("${names[@]}")
}

# The true names of the first files of any list.
first_files() { # COUNT FILES
  local file
  found=()
  [[ $2 ]] || return 0
  put "$scratch/in" "$2$LF"
  while ((${#found[@]} < $1)) && IFS= read -r file; do
    unquote "$file"
    found+=("$REPLY")
  done <"$scratch/in"
}

indented_files() { # FILES
  first_files 20 "$1"
  count_lines "$1"
  ((REPLY > 20)) && found+=("and $((REPLY - 20)) more")
  indented "${found[@]}"
}
