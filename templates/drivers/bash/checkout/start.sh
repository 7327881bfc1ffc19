# From whatever the repo looks like to a tree that an iteration can start on.

TEE_DELAY_MICROS=200000

# The first line of output. A file that holds it is where the output goes.
opening_line() {
  REPLY="Run $run_id"
}

# $scratch/began has the time at which the run did.
is_own_log() { # NAME
  local line
  [[ -f $1 ]] || return
  [[ $1 -ef /dev/fd/1 || $1 -ef /dev/fd/2 ]] && return
  [[ $1 -ot $scratch/began ]] && return 1
  opening_line
  line=$REPLY
  read_bytes "$1" 2>/dev/null
  [[ $REPLY == *"$line"* ]]
}

# For `ralph >night.log` and `ralph | tee night.log`.
exclude_own_log() {
  local file logs=''
  look_at_tree
  [[ $tree_untracked && $tree_untracked != .gitignore ]] || return 0
  sleep_for "$TEE_DELAY_MICROS"
  look_at_tree
  # The run's id starts with the date and the time, and this takes them to the minute.
  must env TZ=UTC touch -t "${run_id:0:8}${run_id:9:4}" "$scratch/began"
  put "$scratch/in" "$tree_untracked$LF"
  while IFS= read -r file; do
    unquote "$file"
    is_own_log "$REPLY" && logs+=${logs:+$LF}$file
  done <"$scratch/in"
  exclude "$logs" "this run's output"
}

refuse_work() {
  indented_files "$tree_work"
  refuse "There is uncommitted work that is not this loop's to resume:$LF$REPLY" \
    'Commit it, ignore it, or stash it with git stash push --include-untracked -- <files>. Then run the loop again.'
}

look_at_scaffold() {
  look_at_tree
  count_gitignore_as_scaffold
}

# Runs at the start and after each wait, since a person may have been here.
prepare() { # [AFTER_WAIT]
  local must_switch='' unjudged_start=''
  load_backlog
  refuse_unless_runnable
  look_at_scaffold
  if [[ $1 && ($tree_branch != "$run_branch" || $prd_branch != "$run_branch") ]]; then
    refuse "The repo left the branch $run_branch during the wait." 'Run the loop again when you are done.'
  fi
  run_branch=$prd_branch
  use_branch_state "$run_branch"
  upgrade_state
  if [[ $tree_work ]]; then
    [[ $begun_id ]] || refuse_work
    hash_work
    [[ $REPLY == "$left_work" ]] || refuse_work
  fi

  # Git may have pruned these commits since.
  [[ $unproven_start ]] && run_git rev-list -1 "$unproven_start" "$unproven_tip" && unjudged_start=$unproven_start
  [[ $tree_branch == "$run_branch" ]] || must_switch=true
  [[ $must_switch ]] && switch_branch "$unjudged_start"
  [[ $unjudged_start ]] && withdraw "$unjudged_start" "$unproven_tip"
  load_backlog
  if [[ $must_switch || $unjudged_start ]]; then
    refuse_unless_runnable
    look_at_scaffold
  fi
  [[ $prd_branch == "$run_branch" ]] ||
    refuse "On $run_branch, prd.json names the branch $prd_branch." 'Correct its branchName.'

  commit_control_files "update the backlog and the loop's files"
  [[ $unproven_start ]] && save_state unproven_start=
  resume_story
  [[ $tree_work && ! $begun_id ]] && refuse_work
  [[ $tree_work ]] || remove "$COMMIT_FAILURE"
  ensure_progress_file
  [[ ! $1 ]] || accept_hidden_changes
}
