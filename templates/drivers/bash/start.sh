# From whatever the repo looks like to a tree that an iteration can start on.

ensure_identity() {
  try_git var GIT_AUTHOR_IDENT && try_git var GIT_COMMITTER_IDENT && return
  warn 'git has no user.name and user.email, so this run commits as ralph <ralph@localhost>.'
  run_env+=(GIT_{AUTHOR,COMMITTER}_NAME=ralph GIT_{AUTHOR,COMMITTER}_EMAIL=ralph@localhost)
}

# Keeps `git add -A` off the runtime files, even with no .gitignore, and off the loop's own redirected output.
exclude_runtime_files() {
  local file name missing=''
  git rev-parse --git-path info/exclude
  file=$REPLY
  read_lines "$file"
  for name in "${RUNTIME_FILES[@]}" '.ralph/*.log' nohup.out; do
    has "/$name" "${found[@]}" || missing+=/$name$LF
  done
  [[ $missing ]] || return 0
  must make_folder_for "$file"
  must append "$file" "$LF$missing"
}

# Finds out now what would otherwise fail in the middle of the night.
load_runnable_prd() {
  local model
  load_prd
  validate_branch_name "$prd_branch"
  find_runner
  require_prompt
  for model in "${prd_models[@]}"; do runner_args "$model"; done
  try_git check-ignore --quiet "$PRD" || return 0
  refuse 'git ignores prd.json, and the loop needs it tracked.' 'Run: git add --force prd.json'
}

lines_not_ours() { # FILE
  local line
  read_lines "$1"
  REPLY=''
  for line in "${found[@]}"; do has "$line" '' '# ralph runtime files' "${RUNTIME_FILES[@]}" || REPLY+=$line$LF; done
}

# A .gitignore that only gained the ralph lines is part of the scaffold, and no one's work.
read_tree_at_start() {
  local committed file work=()
  read_tree
  has .gitignore "${tree_work[@]}" && [[ -e .gitignore ]] || return 0
  try_git cat-file blob HEAD:.gitignore
  lines_not_ours "$scratch/out"
  committed=$REPLY
  lines_not_ours .gitignore
  [[ $REPLY == "$committed" ]] || return 0
  for file in "${tree_work[@]}"; do [[ $file == .gitignore ]] || work+=("$file"); done
  tree_work=("${work[@]}")
  tree_control+=(.gitignore)
}

refuse_work() {
  indented "${tree_work[@]}"
  refuse "There is uncommitted work that is not this loop's to resume:$LF$REPLY" \
    'Commit it, ignore it, or stash it with git stash push --include-untracked -- <files>. Then run the loop again.'
}

# Work that the user committed since the last run is theirs, so the story starts again after it.
move_base_past_user_work() {
  [[ $effort_id ]] || return 0
  if [[ $left_head ]] && descent "$effort_floor" "$tree_head" && descent "$left_head" "$tree_head"; then
    only work "${found[@]}"
    ((${#found[@]})) || return 0
  fi
  save_state effort_base="$tree_head" effort_floor="$tree_head"
}

# Runs at the start and after each wait, since a person may have been here.
settle_in() { # [AFTER_WAIT]
  local put_back_from=''
  load_runnable_prd
  exclude_runtime_files
  read_tree_at_start
  if [[ $1 && ($tree_branch != "$run_branch" || $prd_branch != "$run_branch") ]]; then
    refuse "The repo left the branch $run_branch during the wait." 'Run the loop again when you are done.'
  fi
  use_state_of "$prd_branch"
  if ((${#tree_work[@]})); then
    [[ $effort_id ]] || refuse_work
    hash_work
    [[ $REPLY == "$left_work" ]] || refuse_work
  fi

  # git may have pruned these commits since.
  [[ $unproven_start ]] && try_git rev-list -1 "$unproven_start" "$unproven_tip" && put_back_from=$unproven_start
  [[ $tree_branch == "$run_branch" ]] || switch_branch "$put_back_from"
  [[ $put_back_from ]] && withdraw
  load_runnable_prd
  [[ $prd_branch == "$run_branch" ]] ||
    refuse "On $run_branch, prd.json names the branch $prd_branch." 'Correct its branchName.'

  read_tree_at_start
  pick_story
  [[ ${#tree_work[@]} == 0 || $story_id == "$effort_id" ]] || refuse_work
  commit_files "update the backlog and the loop's files" "${tree_control[@]}"
  [[ $put_back_from ]] && save_state unproven_start=
  move_base_past_user_work
  ((${#tree_work[@]})) || remove "$COMMIT_FAILURE"
  [[ -e $PROGRESS ]] || must put "$PROGRESS" "## Codebase Patterns$LF"
}
