# What gathers in a repo without being anyone's work: logs, other worktrees, and locks that a killed git left.

ALWAYS_EXCLUDED=("${RUNTIME_FILES[@]/#//}" '/.ralph/*.log' /nohup.out /.claude/worktrees/ .DS_Store Thumbs.db
  '/.ralph/**/.*.sw[op]')
# A POSIX shell makes a file of this name that Windows, and so git, cannot read.
[[ $WINDOWS ]] && ALWAYS_EXCLUDED+=(nul)
# Only Linux can tell whether git still runs. Elsewhere a lock has to be old.
STALE_LOCK_SECONDS=60
[[ $LINUX ]] && STALE_LOCK_SECONDS=2
LONGEST_LOCK_WAIT_MICROS=$((300 * SECOND))

add_excludes() { # PATTERNS
  local file missing
  git rev-parse --git-path info/exclude
  file=$REPLY
  read_text "$file"
  lines_not_in "$REPLY" "$1"
  missing=$REPLY
  [[ $missing ]] || return 0
  must make_folder_for "$file"
  append "$file" "$LF$missing$LF"
}

# Keeps `git add -A` off the runtime files, even with no .gitignore.
exclude_runtime_files() {
  join_with "$LF" "${ALWAYS_EXCLUDED[@]}"
  add_excludes "$REPLY"
}

# A pattern for this file alone.
literal_pattern() { # NAME
  REPLY=${1//\\/\\\\}
  REPLY=${REPLY//\*/\\*}
  REPLY=${REPLY//\?/\\?}
  REPLY=${REPLY//\[/\\[}
  REPLY=${REPLY// /\\ }
  REPLY=/${REPLY//$LF/?}
}

# Has git overlook a few untracked files, which stay where they are. WHAT says what they are.
exclude() { # FILES WHAT
  local name names patterns=''
  [[ $1 ]] || return 0
  true_names "$1"
  join_with ', ' "${found[@]}"
  names=$REPLY
  for name in "${found[@]}"; do
    literal_pattern "$name"
    patterns+=${patterns:+$LF}$REPLY
  done
  add_excludes "$patterns"
  say "Keeping $2 out of git, through .git/info/exclude: $names" "$DIM"
}

# An editor's helpers run for hours, and take no lock.
is_git_running_here() {
  local process folder
  [[ $LINUX ]] || return
  for process in /proc/[0-9]*; do
    read_bytes "$process/comm" 2>/dev/null
    [[ $REPLY == "git$LF" ]] || continue
    grep -qsE 'cat-file|daemon' "$process/cmdline" && continue
    folder=$(cd -P "$process/cwd" 2>/dev/null && pwd)
    [[ $folder/ == "$PWD"/* ]] && return
  done
  return 1
}

is_stale_git_lock() { # FILE
  seconds_since_modified "$1"
  ((REPLY > STALE_LOCK_SECONDS)) && ! is_git_running_here
}

is_lock_wait_over() { # FILE
  [[ ! -e $1 || $interruption ]] || is_stale_git_lock "$1"
}

# Waits for git's locks to go, and removes those that no git holds.
clear_git_locks() {
  local file shared
  read_lines "$git_folder/commondir"
  shared=${found[0]:-.}
  [[ $shared == /* || $shared == ?:/* ]] || shared=$git_folder/$shared
  for file in "$git_folder/index.lock" "$git_folder/HEAD.lock" "$shared/refs/heads/$run_branch.lock"; do
    wait_until "$LONGEST_LOCK_WAIT_MICROS" is_lock_wait_over "$file"
    if [[ -e $file ]] && is_stale_git_lock "$file"; then
      remove "$file"
      warn "Removed git's ${file##*/}, which a command that was killed had left."
    fi
  done
}
