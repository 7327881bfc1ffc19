# An iteration is opened on disk before anything untrusted runs, so whoever comes next can close it.

# With no attempt, only the checks are about to run. The changes are to the effort.
open_iteration() { # LOG ATTEMPT NAME=VALUE...
  make_runs_folder
  must put "$1" ''
  link "$1" "$state_folder/log"
  take_snapshot
  save_state open_run="$run_id" open_head="$tree_head" open_log="$1" open_attempt="$2" "${@:3}"
}

close_iteration() { # NAME=VALUE...
  ((${#tree_work[@]})) || remove "$COMMIT_FAILURE"
  hash_work
  save_state open_run= left_head="$tree_head" left_work="$REPLY" "$@"
}

# Work since the base, committed or not, as the journal lists it.
work_list() { # COMMITTED...
  only work "$@"
  sort_unique "${found[@]}" "${tree_work[@]}"
  json_list "${found[@]:0:200}"
}

restored_list() {
  REPLY=''
  ((${#restored[@]} == 0)) || json_list "${restored[@]}"
}

# Nobody saw who made the commits after a crash. One that is not named as the story's may be the user's.
last_foreign_commit() { # START ID
  git rev-list -1 --invert-grep -E "--grep=^[^ ]+: $2( |\$)" "$1..HEAD"
}

# Closes an open iteration without judging it: the claim is withdrawn and the work stays.
# If a person has removed a crashed run's lock, the control files may hold their changes, and are left alone.
abandon_iteration() { # ending|crashed|lock-removed FIELD...
  local how=$1 run=$open_run outcome=interrupted floor=$effort_floor start='' tip commit files_json changes=()
  [[ $open_run && $effort_id && $state_branch ]] || return 0
  run_branch=$state_branch restored=()
  if [[ $how != lock-removed ]]; then
    saved_snapshot
    put_back "$open_log" '' "${guarded[@]}"
  fi
  read_tree
  commit=$tree_head
  if [[ $tree_branch == "$run_branch" ]] && descent "$open_head" "$tree_head"; then
    [[ $how != ending ]] && last_foreign_commit "$open_head" "$effort_id" && floor=${REPLY:-$floor}
    changed_between "$effort_base" "$tree_head"
  else
    outcome=strayed found=()
  fi
  work_list "${found[@]}"
  files_json=$REPLY
  if [[ $outcome == strayed || $how == lock-removed ]]; then
    start=$open_head
  elif [[ $open_attempt ]]; then
    set_status "$effort_id" in_progress
    read_tree
    commit_files "$effort_id interrupted" "${tree_control[@]}"
  fi
  branch_tip
  tip=$REPLY changes=(effort_floor="$floor" left_head="$tip")
  # After a crash, a repo that is off the branch has most likely been used by a person, so no work is the loop's.
  [[ $outcome == strayed && $how != ending ]] && changes+=(left_head="$open_head" left_work='')
  [[ $how != lock-removed && $tip ]] || tip=$open_head
  close_iteration "${changes[@]}" unproven_start="$start" unproven_tip="$tip"
  [[ $open_attempt ]] || return 0
  restored_list
  record iteration "$run" story="$effort_id" title="$effort_title" attempt:="$open_attempt" outcome="$outcome" \
    base="$effort_base" commit="$commit" files:="$files_json" checks:='[]' log="$open_log" restored:="$REPLY" "${@:2}"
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
withdraw() {
  local file edited files=() names='' claim claims=() journal=$JOURNAL
  read_tree
  tree_with "$tree_head" "${tree_control[@]}"
  changed_between "$unproven_tip" "$REPLY"
  edited=("${found[@]}")
  changed_between "$unproven_start" "$unproven_tip"
  only control "${found[@]}"
  for file in "${found[@]}"; do has "$file" "${edited[@]}" || files+=("$file") names+=${names:+, }$file; done
  restore_from "$unproven_start" "${files[@]}"
  [[ $names ]] && warn "Put back $names, from before an iteration that was never judged."

  try_git cat-file blob "$unproven_start:$PRD" || return 0
  must mv "$scratch/out" "$scratch/before"
  git rev-list "$unproven_start" --not "${tree_head:-$unproven_start}"
  must mv "$scratch/out" "$scratch/lost"
  [[ -f $journal ]] || journal=$scratch/lost
  load_prd "$JQ_WITHDRAW" 'view + {claims: [unproven_claims]}' \
    --rawfile before "$scratch/before" --rawfile lost "$scratch/lost" --rawfile journal "$journal"
  for claim in "${claims[@]}"; do
    set_status "${claim%% *}" todo
    warn "$claim, so it is todo again."
  done
}
