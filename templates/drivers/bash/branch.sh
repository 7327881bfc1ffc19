# Getting onto the backlog's branch without leaving a change to the backlog behind.

validate_branch_name() { # NAME
  [[ $1 != -* && $1 != HEAD ]] && try_git check-ref-format "refs/heads/$1" && return
  refuse "prd.json: git does not accept the branchName \"$1\"." 'Choose another, such as ralph/my-feature.'
}

# The local branch, else origin's, else any remote's.
find_branch() { # NAME
  git for-each-ref '--format=%(refname)' "refs/heads/$1" "refs/remotes/*/$1"
  read_lines "$scratch/out"
  for REPLY in "refs/heads/$1" "refs/remotes/origin/$1"; do has "$REPLY" "${found[@]}" && return; done
  for REPLY in "${found[@]}"; do [[ ${REPLY#refs/remotes/*/} == "$1" ]] && return; done
  return 1
}

refuse_to_leave_changes() { # TARGET HERE DIFFERING...
  local file lacking=() source=$tree_branch
  try_git merge-base "$tree_head" "$1" || empty_tree
  changed_between "$REPLY" "$2"
  for file in "${@:3}"; do has "$file" "${found[@]}" && lacking+=("$file"); done
  ((${#lacking[@]})) || return 0
  [[ $source == '(detached)' ]] && source='<that commit>'
  indented "${lacking[@]}"
  refuse "The branch $run_branch exists, and lacks changes made here to:$LF$REPLY" \
    "Make them on that branch instead, or commit them here and run: git switch $run_branch && git merge $source"
}

switch_to_existing() { # TARGET PUT_BACK_FROM
  local target=$1 before here differing error names=("$run_branch")
  read_guarded . -w
  before=("${guarded[@]}")
  tree_with "$tree_head" "${tree_control[@]}"
  here=$REPLY
  changed_between "$target" "$here"
  only control "${found[@]}"
  differing=("${found[@]}")
  if [[ $2 ]]; then
    changed_between "$2" "$here"
    only control "${found[@]}"
  fi
  [[ $2 && ${#found[@]} == 0 ]] || refuse_to_leave_changes "$target" "$here" "${differing[@]}"
  # Git will not switch over files that differ from the branch's, so they become the branch's first.
  stage "${tree_control[@]}"
  restore_from "$target" "${differing[@]}"
  [[ $target == refs/heads/* ]] || names=(--create "$run_branch" "$target")
  try_git switch --quiet "${names[@]}" && return
  git_error
  error=$REPLY
  put_back "$RUNS/$run_id.log" '' "${before[@]}"
  try_git reset --quiet -- "$PRD" .ralph
  refuse "git switch failed: $error" "$MEND"
}

# Control files that are as at the commit PUT_BACK_FROM are the driver's own doing, and no change to carry over.
switch_branch() { # PUT_BACK_FROM
  if find_branch "$run_branch"; then
    switch_to_existing "$REPLY" "$1"
    say "Switched to $run_branch."
  else
    git switch --quiet --create "$run_branch"
    say "Switched to a new branch, $run_branch."
  fi
}
