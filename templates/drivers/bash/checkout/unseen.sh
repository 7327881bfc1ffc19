# What the checks can see and a commit lacks, although `git status` calls the tree clean.

# Sorts lines of `git ls-files -v --stage`: those whose file is on disk go to 3, and a deletion is printed.
sort_overlooked() { # IS_SPARSE
  local entry file
  while IFS=$TAB read -r entry file; do
    unquote "$file"
    if [[ -e $REPLY ]]; then
      printf '%s\t%s\n' "${entry:9:${#entry}-11}" "$file" >&3
    elif [[ $1 != true || $entry != [sS]* ]]; then
      # A sparse checkout leaves its skip-worktree files out.
      printf 'deleted %s\n' "$file"
    fi
  done
}

overlooked_edits() {
  local deleted present
  git_to_file ls-files -v --stage
  # Lower case is assume-unchanged, and S is skip-worktree.
  run_filter awk '/^[a-zS] 100/' "$scratch/out"
  [[ $REPLY ]] || return 0
  try_git config --bool core.sparseCheckout
  sort_overlooked "$REPLY" <"$scratch/filtered" >"$scratch/deleted" 3>"$scratch/present" ||
    refuse_unwritten "$scratch/present"
  read_output "$scratch/deleted"
  deleted=$REPLY
  read_output "$scratch/present"
  present=$REPLY
  if [[ $present ]]; then
    run_filter cut -f 2 "$scratch/present"
    try_git hash-object --stdin-paths <"$scratch/filtered"
    filter_against "$REPLY" "$present" \
      'other[FNR] != $1 "" { print (other[FNR] == "" ? "unreadable" : other[FNR]), $2 }'
  fi
  join_with "$LF" "$deleted" "$REPLY"
}

# Edits to files that git was told to overlook, and untracked files in submodules.
# Each line is a word that stands for its content, a space, and its path.
hidden_changes() {
  local changes folder
  overlooked_edits
  changes=$REPLY
  split_lines "$tree_untidy_submodules"
  for folder in "${found[@]}"; do
    unquote "$folder"
    git -C "$REPLY" ls-files --others --exclude-standard
    filter_against "$folder" "$REPLY" '
      function bare(file) { return file ~ /^"/ ? substr(file, 2, length(file) - 2) : file }
      { quote = other[1] ~ /^"/ || /^"/ ? "\"" : ""; print "untracked " quote bare(other[1]) "/" bare($0) quote }'
    join_with "$LF" "$changes" "$REPLY"
    changes=$REPLY
  done
  REPLY=$changes
}

name_hidden() { # HIDDEN_CHANGES
  filter "$1" cut -d ' ' -f 2-
  name_files "$REPLY"
}

# After an agent has run, what is hidden and is not the user's is the agent's. Saves that in hidden_agents.
note_agents_hidden_changes() {
  # The first release did not note which are the user's.
  [[ $hidden_is_known ]] || return 0
  hidden_changes
  lines_not_in "$hidden_users" "$REPLY"
  [[ $REPLY == "$hidden_agents" ]] || save_state hidden_agents="$REPLY"
}

# Those that are still as an agent left them.
agents_hidden_changes() {
  REPLY=''
  [[ $hidden_agents ]] || return 0
  hidden_changes
  lines_in "$hidden_agents" "$REPLY"
}

# What git overlooks now is the user's, and is held against no story, unless an agent left it.
accept_hidden_changes() {
  local agents how='To make git show one: git update-index --no-assume-unchanged FILE, or --no-skip-worktree.'
  agents_hidden_changes
  agents=$REPLY
  # Parking cannot take them, since the same file may hold a hidden edit of the user's.
  if [[ $agents && ! $begun_id ]]; then
    name_hidden "$agents"
    refuse "An agent left changes that git overlooks: $REPLY" "Undo or commit them, and run the loop again. $how"
  fi
  hidden_changes
  lines_not_in "$agents" "$REPLY"
  save_state hidden_is_known=true hidden_users="$REPLY" hidden_agents="$agents"
  [[ $hidden_users ]] || return 0
  name_hidden "$hidden_users"
  warn "The checks see changes that git overlooks, and no commit holds: $REPLY"
}

# An ignore rule may be hiding source, but mostly it hides build output, so these are only named.
newly_ignored() { # IGNORED_BEFORE
  local ignored
  lines_not_in "$1" "$tree_ignored"
  ignored=$REPLY
  [[ $ignored ]] || return 0
  name_files "$ignored"
  say "  New, and in no commit since git ignores it: $REPLY" "$YELLOW"
  REPLY=$ignored
}

warn_of_unpushed_submodules() { # CHANGES
  local folder
  pointers_in "$1"
  for folder in "${found[@]}"; do
    try_git -C "$folder" rev-list -1 HEAD --not --remotes
    [[ $REPLY ]] && warn "The submodule $folder is at a commit that only this clone has. Push it with the branch."
  done
}
