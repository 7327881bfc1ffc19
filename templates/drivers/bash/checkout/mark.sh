# `mark`: the one way that an agent, or a person, need change a story's status.

# The story of the running iteration. A wrapper may keep the variable from the agent, so the state is asked too.
story_in_hand() {
  local lock_file=$LOCK
  REPLY=$RALPH_STORY_ID
  [[ $REPLY ]] && return
  open_repo
  load_state
  [[ -e $lock_file ]] || lock_file=$state_folder/lock
  read_bytes "$lock_file"
  if [[ $open_attempt ]] && parse_lock "$REPLY" && [[ $open_run == "$owner_run" ]]; then
    find_own_place
    liveness_of_owner "$lock_file"
    [[ $REPLY != dead ]] && REPLY=$begun_id && return
  fi
  [[ -e $LOCK ]] &&
    refuse 'A loop is running here, or one has crashed.' "Stop it first. After a crash, run it again: $SELF"
  REPLY=''
}

grant_fresh_attempts() { # ID
  [[ $open_run ]] || use_branch_state "$prd_branch"
  [[ $begun_id == "$1" ]] && save_state begun_attempts=0 begun_feedback=
}

mark() { # ID STATUS NOTE
  local id=$1 status=$2 own busy=''
  join_with ', ' "${STATUSES[@]}"
  has "$status" "${STATUSES[@]}" || refuse "\"$status\" is not a status." "Use one of: $REPLY"
  story_in_hand
  own=$REPLY
  [[ $own && $own != "$id" ]] && refuse "A loop is running on $own, so $id cannot be marked." "Mark only $own."
  # An agent's usual call does without this second start of jq.
  if [[ $status == in_progress || ! $own ]]; then
    load_backlog
    busy=$prd_in_progress
  fi
  [[ $status == in_progress && $busy && $busy != "$id" ]] &&
    refuse "$busy is already in progress." "Mark $busy todo first."
  set_status "$id" "$status" "$3"
  [[ ! $own && $status == todo ]] && grant_fresh_attempts "$id"
  if [[ $own && $status == passed ]]; then
    say "$id is handed in. The loop checks it once you exit."
  else
    say "$id is now $status."
  fi
  [[ ! $own && $status == blocked && $busy == "$id" ]] &&
    say 'The next run takes its work off the branch, and parks it.'
  return 0
}
