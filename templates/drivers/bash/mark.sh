# `mark`: the one way that an agent, or a person, need change a story's status.

mark() { # ID STATUS NOTE
  local id=$1 status=$2 own=$RALPH_STORY_ID list=${STATUSES[*]}
  has "$status" "${STATUSES[@]}" || refuse "\"$status\" is not a status." "Use one of: ${list// /, }"
  [[ $own && $own != "$id" ]] && refuse "This iteration is for $own, so $id cannot be marked." "Mark only $own."
  [[ ! $own && -e $LOCK ]] &&
    refuse 'A loop is running here, or one has crashed.' "Stop it first. After a crash, run it again: $SELF"
  if [[ $status == in_progress ]]; then
    load_prd
    [[ $prd_busy && $prd_busy != "$id" ]] && refuse "$prd_busy is already in progress." "Mark $prd_busy todo first."
  fi
  set_status "$id" "$status" "$3"
  if [[ ! $own && $status == todo ]]; then
    locate_state
    load_state
    [[ $open_run ]] || use_state_of "$prd_branch"
    [[ $effort_id == "$id" && $run_branch ]] && save_state effort_attempts=0 effort_feedback=
  fi
  say "$id is now $status."
}
