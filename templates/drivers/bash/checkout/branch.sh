# Getting onto the backlog's branch without leaving a change to the backlog behind.

validate_branch_name() { # NAME
  [[ $1 != -* && $1 != HEAD ]] && run_git check-ref-format "refs/heads/$1" && return
  refuse "prd.json: git does not accept the branchName \"$1\"." 'Choose another, such as ralph/my-feature.'
}

# The local branch, else origin's, else any remote's. Fails if there is none.
find_branch() { # NAME
  git for-each-ref '--format=%(refname)' "refs/heads/$1" "refs/remotes/*/$1"
  split_lines "$REPLY"
  for REPLY in "refs/heads/$1" "refs/remotes/origin/$1"; do has "$REPLY" "${found[@]}" && return; done
  for REPLY in "${found[@]}"; do [[ ${REPLY#refs/remotes/*/} == "$1" ]] && return; done
  return 1
}

name_of_head() {
  if [[ $tree_branch == '(detached)' ]]; then REPLY=${tree_head:0:7}; else REPLY=$tree_branch; fi
}

refuse_to_leave_changes() { # TARGET HERE DIFFERING_FILES
  local lacking
  try_git merge-base "$tree_head" "$1" || empty_tree
  changed_between "$REPLY" "$2"
  lines_in "$REPLY" "$3"
  [[ $REPLY ]] || return 0
  indented_files "$REPLY"
  lacking=$REPLY
  name_of_head
  local or_start_anew='If it is finished, start another with plop-ralph next, or change branchName in prd.json.'
  indented "git switch $run_branch" "git merge $REPLY"
  refuse "The branch $run_branch exists, and lacks changes made here to:$LF$lacking" \
    "Make them on that branch instead, or commit them here and run:$LF$REPLY$LF$or_start_anew"
}

control_files_between() { # OLDER NEWER
  changed_between "$1" "$2"
  only control "$REPLY"
}

switch_to_existing() { # TARGET PUT_BACK_FROM
  local target=$1 before here differing is_as_put_back='' error names=("$run_branch")
  read_guarded . -w
  before=("${guarded[@]}")
  tree_with "$tree_head" "$tree_control"
  here=$REPLY
  control_files_between "$target" "$here"
  differing=$REPLY
  if [[ $2 ]]; then
    control_files_between "$2" "$here"
    [[ $REPLY ]] || is_as_put_back=true
  fi
  [[ $is_as_put_back ]] || refuse_to_leave_changes "$target" "$here" "$differing"
  # Git will not switch over files that differ from the branch's, so they become the branch's first.
  stage "$tree_control"
  restore_from "$target" "$differing"
  [[ $target == refs/heads/* ]] || names=(--create "$run_branch" "$target")
  run_git switch --quiet --no-overwrite-ignore "${names[@]}" && return
  git_error
  error=$REPLY
  put_back "$RUNS/$run_id.log" '' "${before[@]}"
  run_git reset --quiet -- "$PRD" .ralph
  refuse "git switch failed: $error"
}

warn_if_behind() {
  local count lack plural=s
  try_git rev-list --count --no-merges "HEAD..$tree_head" --
  count=${REPLY:-0}
  ((count)) || return 0
  ((count == 1)) && plural=''
  name_of_head
  lack="$run_branch lacks $count commit$plural of $REPLY."
  warn "$lack To build on what is there, stop the loop and run: git merge $REPLY"
}

# UNJUDGED_START is the commit at which an iteration began that strayed from the branch. Control files that are as
# they were there are the driver's own doing, and no change to carry over.
switch_branch() { # UNJUDGED_START
  local target=''
  find_branch "$run_branch" && target=$REPLY
  if [[ ! $target ]]; then
    git switch --quiet --create "$run_branch"
    say "Switched to a new branch, $run_branch."
  elif [[ ! $1 && $tree_head ]] && is_ancestor "$target" "$tree_head"; then
    # Unlike `switch -C`, this refuses a branch that another worktree has.
    git branch --force --no-track "$run_branch" "$tree_head"
    git switch --quiet "$run_branch"
    name_of_head
    say "Switched to $run_branch, now level with $REPLY."
  else
    switch_to_existing "$target" "$1"
    say "Switched to $run_branch."
    [[ $tree_head && ! $1 ]] && warn_if_behind
  fi
}
