# Picking up the story that an earlier run left, after whatever a person has done since.

# The changes to the state that begin a story at HEAD.
fresh_story_state() { # ID TITLE
  found=("${NO_STORY[@]}" begun_id="$1" begun_title="$2" begun_base="$tree_head")
}

# After a rebase the story's commits have new names. After a reset or on a new branch they are gone.
follow_history() {
  local commits=''
  if is_ancestor "${left_head:-$begun_base}" "$tree_head"; then
    [[ $begun_commits ]] || save_state begun_base="$tree_head"
    return
  fi
  if run_git cat-file -e "$begun_base"; then
    rebased_commits "$begun_commits" "$begun_base" "$tree_head"
    commits=$REPLY
  fi
  if [[ $commits ]]; then
    git rev-parse "${commits##*"$LF"}^"
    save_state begun_commits="$commits" begun_base="$REPLY"
  else
    fresh_story_state "$begun_id" "$begun_title"
    save_state "${found[@]}"
  fi
}

# A new title on a story in progress is an edit. On any other it is a new backlog that uses the id again.
is_still_next() {
  use_story "$prd_next" &&
    [[ $story_id == "$begun_id" && ($story_title == "$begun_title" || $story_status == in_progress) ]]
}

# The story was blocked, removed or overtaken by hand. Its unproven work must not break the next one.
park_left_story() { # [STATUS_NOW TITLE_NOW]
  [[ $begun_commits || $tree_work ]] || return 0
  set_aside parked "$begun_id" "$begun_base" "$begun_commits"
  describe_parking "$begun_id"
  [[ $aside_ref && $2 == "$begun_title" ]] || return 0
  set_status "$begun_id" "$1" "Its work is parked at $aside_ref"
  look_at_tree
  commit_control_files "note where the work of $begun_id is"
}

resume_story() {
  [[ $begun_id ]] || return 0
  follow_history
  if ! is_still_next; then
    find_story "$begun_id"
    # A person who marks a story passed vouches for its work.
    [[ ${found[0]} == passed ]] || park_left_story "${found[@]}"
    close_iteration "${NO_STORY[@]}"
  elif [[ $story_title == "$begun_title" ]]; then
    close_iteration
  else
    close_iteration begun_title="$story_title" begun_attempts=0 begun_feedback=
  fi
}

# Parked work that is back on the branch is the story's again: it counts towards a pass, and is parked on a block.
adopt_picked_back_work() {
  local commit base=$begun_base
  [[ $story_notes == *"refs/ralph/parked/$story_id-"* ]] && picked_back_commit "$story_id" || return 0
  commit=$REPLY
  [[ $begun_commits == *"$commit"* ]] && return
  [[ $begun_commits ]] || { git rev-parse "$commit^" && base=$REPLY; }
  found=()
  [[ $begun_id ]] || fresh_story_state "$story_id" "$story_title"
  save_state "${found[@]}" begun_base="$base" begun_commits="$commit${begun_commits:+$LF}$begun_commits"
}
