# An iteration is opened on disk before anything untrusted runs, so whoever comes next can close it.

# For the current story, which is begun here if none is. With no attempt, only the checks are about to run.
open_iteration() { # LOG [ATTEMPT]
  make_runs_folder
  append "$1" ''
  link "$1" "$state_folder/log"
  write_snapshot
  found=()
  [[ $begun_id ]] || fresh_story_state "$story_id" "$story_title"
  save_state "${found[@]}" open_run="$run_id" open_head="$tree_head" open_log="$1" open_attempt="$2"
}

close_iteration() { # CHANGE...
  [[ $tree_work ]] || remove "$COMMIT_FAILURE"
  hash_work
  save_state open_run= left_head="$tree_head" left_work="$REPLY" "$@"
}

# Commits the control files, and any runtime files out of git, and notes the new HEAD.
commit_control_files() { # SUBJECT [RUNTIME_FILES]
  join_with "$LF" "$tree_control" "$2"
  commit_files "$tree_head" "$REPLY" "$1"
  tree_head=$REPLY tree_control=''
}

# State from before the story's commits were listed gets its list.
upgrade_state() {
  local end=${left_head:-$begun_base}
  [[ $begun_id && $begun_floor ]] || return 0
  [[ $open_run ]] && end=$open_head
  try_git rev-list --first-parent --no-merges "$begun_floor..$end" --
  save_state begun_floor= begun_commits="$REPLY"
}

# If a person has removed a crashed run's lock, the control files may hold their changes, and are left alone.
restore_control_files() { # HOW
  local snapshot cause
  read_snapshot
  snapshot=("${guarded[@]}")
  if [[ $1 != lock-removed ]]; then
    put_back "$open_log" '' "${snapshot[@]}"
    return
  fi
  read_guarded .
  changed_since '' "${snapshot[@]}"
  join_with ', ' "${found[@]}"
  cause="A run crashed, and its lock was removed. Since its agent started, $REPLY changed."
  [[ $REPLY ]] && warn "$cause Only what that agent committed is put back, so check the rest."
  found=()
}

# Closes the state of an iteration that was not judged. UNPROVEN says that its claim may still be on the branch.
close_unjudged() { # HOW STRAYED UNPROVEN
  local how=$1 strayed=$2 tip commits='' changes=(unproven_start=)
  resolve_commit "refs/heads/$run_branch"
  tip=$REPLY
  if [[ $tip && $open_attempt ]]; then
    story_commits "$begun_id" "$open_head" "$tip"
    commits=$REPLY
  fi
  if [[ $3 ]]; then
    if [[ $how == lock-removed ]]; then REPLY=${commits%%"$LF"*}; else REPLY=$tip; fi
    changes=(unproven_start="$open_head" unproven_tip="${REPLY:-$open_head}")
  fi
  # After a crash, a repo that is off the branch has most likely been used by a person, so no work is the loop's.
  [[ $strayed && $how != ending ]] && changes+=(left_work=)
  is_ancestor "$open_head" "$tip" || tip=$open_head
  join_with "$LF" "$commits" "$begun_commits"
  close_iteration begun_commits="$REPLY" left_head="$tip" "${changes[@]}"
}

# Closes an open iteration without judging it: the claim is withdrawn and the work stays.
# HOW says why: this run is `ending`, or an earlier one has `crashed`, perhaps with its `lock-removed` since.
abandon_iteration() { # HOW
  local how=$1 run=$open_run restored head work strayed='' unproven='' outcome=interrupted seconds='' committed=''
  [[ $open_run && $begun_id ]] || return 0
  restore_control_files "$how"
  json_list_unless_empty "${found[@]}"
  restored=$REPLY
  look_at_tree
  [[ $open_attempt ]] && note_agents_hidden_changes
  head=$tree_head work=$tree_work
  if [[ $tree_branch != "$run_branch" ]] || ! is_ancestor "$open_head" "$head"; then strayed=true outcome=strayed; fi
  [[ $strayed || $how == lock-removed ]] && unproven=true
  if [[ ! $unproven && $open_attempt ]]; then
    set_status "$begun_id" in_progress
    look_at_tree
    commit_control_files "record $begun_id as interrupted"
  fi
  close_unjudged "$how" "$strayed" "$unproven"
  [[ $open_attempt ]] || return 0

  if [[ ! $strayed ]]; then
    changed_between "$begun_base" "$head"
    only work "$REPLY"
    committed=$REPLY
  fi
  [[ $iteration_began ]] && seconds=$((SECONDS - iteration_began))
  file_list "$committed" "$work"
  record iteration "$run" story="$begun_id" title="$begun_title" attempt:="$open_attempt" outcome="$outcome" \
    seconds:="$seconds" base="$begun_base" commit="$head" files:="$REPLY" checks:='[]' log="$open_log" \
    usage:="$iteration_usage" restored:="$restored"
}

JQ_WITHDRAW='
  # The ids of the stories that passed at a commit which the branch has since lost.
  def passed_on_lost_commits:
    [$journal | select($lost != "") | split("\n")[] | or_null(fromjson) | objects
      | select(.outcome == "passed" and (.commit | strings | length >= 40 and inside($lost))).story];
  def unproven_claims:
    passed_on_lost_commits as $lost_ids
    | or_null($before | ltrimstr("\ufeff") | fromjson | INDEX(.userStories[]; .id)) as $earlier
    | with_status("passed")[] | select($earlier[.id].title == .title)
    | if .id as $id | any($lost_ids[]; . == $id) then "\(.id) was marked passed at a commit that the branch has lost"
      elif $earlier[.id].status != "passed" then "\(.id) was marked passed in an iteration that was never judged"
      else empty end;
'

# Takes back what an unjudged iteration left on the branch, and keeps what a person has changed since.
withdraw() { # START TIP
  local start=$1 tip=$2 edited files claim claims=() journal=$JOURNAL
  look_at_tree
  tree_with "$tree_head" "$tree_control"
  changed_between "$tip" "$REPLY"
  edited=$REPLY
  control_files_between "$start" "$tip"
  lines_not_in "$edited" "$REPLY"
  files=$REPLY
  restore_from "$start" "$files"
  true_names "$files"
  join_with ', ' "${found[@]}"
  [[ $files ]] && warn "Put back $REPLY, from before an iteration that was never judged."

  run_git cat-file blob "$start:$PRD" || return 0
  must mv -f "$scratch/out" "$scratch/before"
  git_to_file rev-list "$start" --not "${tree_head:-$start}"
  [[ -f $journal ]] || journal=$scratch/out
  ask_backlog "$JQ_WITHDRAW view + {claims: [unproven_claims]}" \
    --rawfile before "$scratch/before" --rawfile lost "$scratch/out" --rawfile journal "$journal"
  for claim in "${claims[@]}"; do
    set_status "${claim%% *}" todo
    warn "$claim, so it is todo again."
  done
}
