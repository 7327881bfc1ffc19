# Gathering the facts about an attempt from the repository. The agent's words prove nothing.

# How things stood before the agent ran.
attempt_number=0 attempt_log='' attempt_commands=()
attempt_base='' attempt_head='' attempt_ignored='' attempt_work_hash=''

# The judgement. The outcome is empty before the first.
judged_outcome='' judged_reason='' judged_fault='' judged_commit='' judged_leftovers=''
# These are JSON: the story's work, committed or not, the new ignored files, and the control files that were put back.
judged_files='' judged_ignored='' judged_restored=''
# Runtime files that the agent forced into git.
judged_to_untrack=''
# This attempt changed the story's work. It is found out only after a fault.
judged_advanced=''

# What the story has changed since its base, without what others have.
story_changes() { # JUST_COMMITTED_CHANGES JUST_COMMITTED_FILES
  local own_files
  REPLY=$1
  [[ $attempt_base == "$attempt_head" ]] && return
  files_changed_by "$begun_commits"
  own_files=$2$LF$REPLY
  changes_between "$attempt_base" "$tree_head"
  filter_against "$own_files" "$REPLY" '$2 in is_other'
}

# A CLI may write these as it exits, when the model has no chance left to commit them.
holds_only_session_files() {
  local file
  [[ $tree_work ]] || return
  put "$scratch/in" "$tree_work$LF"
  while IFS= read -r file; do
    unquote "$file"
    is_session_file "$REPLY" && [[ ! $REPLY -ot $git_folder/COMMIT_EDITMSG ]] || return
  done <"$scratch/in"
}

# A CLI may write its transcript even when it cannot reach its model, so that shows no progress.
has_advanced() { # JUST_COMMITTED_FILES
  local file
  only work "$1"
  put "$scratch/in" "$REPLY$LF"
  while IFS= read -r file; do
    unquote "$file"
    [[ $file ]] && ! is_session_file "$REPLY" && return 0
  done <"$scratch/in"
  hash_work
  [[ $tree_work && $REPLY != "$attempt_work_hash" ]] || return
  put "$scratch/in" "$tree_work$LF"
  while IFS= read -r file; do
    unquote "$file"
    [[ ! $REPLY -ot $BRIEF ]] && ! is_session_file "$REPLY" && return 0
  done <"$scratch/in"
  return 1
}

describe_uncommitted() { # CHANGES HIDDEN_CHANGES
  if [[ $tree_work ]]; then
    name_files "$tree_work"
    REPLY="work was left uncommitted: $REPLY"
    return
  fi
  describe_nested_repository "$1"
  [[ $REPLY || ! $2 ]] && return
  name_hidden "$2"
  REPLY="git overlooks changes to $REPLY (assume-unchanged, skip-worktree or in a submodule), so they are in no commit"
}

find_fault() { # RESTORED_FILE...
  local claimed='' acted=true
  [[ $claimed_status == passed || $claimed_status == blocked ]] && claimed=true
  if [[ ! $claimed && $tree_head == "$attempt_head" && $# == 0 ]]; then
    hash_work
    [[ $REPLY == "$attempt_work_hash" ]] && acted=''
  fi
  blame "${agent_symptoms[@]}" acted="$acted" claimed="$claimed"
}

note_files() { # COMMITTED_WORK JUST_COMMITTED_FILES
  file_list "$1" "$tree_work"
  judged_files=$REPLY judged_ignored=''
  newly_ignored "$attempt_ignored"
  [[ $REPLY ]] && file_list "$REPLY" && judged_ignored=$REPLY
  judged_to_untrack=''
  [[ $2 == *.ralph/* ]] && only runtime "$2" && judged_to_untrack=$REPLY
}

# Fails only with an ending.
judge() {
  local restored just_committed just_committed_files changes committed has_work='' claims_pass='' facts file commands=()
  claimed_status=$story_status has_new_notes='' judged_leftovers=''
  put_back "$attempt_log" "$story_id" "${saved_snapshot[@]}"
  restored=("${found[@]}")
  committed_since "$attempt_head" || return
  just_committed=$REPLY
  files_of "$just_committed"
  just_committed_files=$REPLY
  story_changes "$just_committed" "$just_committed_files"
  changes=$REPLY
  if [[ $changes == "$just_committed" ]]; then REPLY=$just_committed_files; else files_of "$changes"; fi
  only work "$REPLY"
  committed=$REPLY
  if [[ $begun_reopened ]] || is_real_work "$committed"; then has_work=true; fi
  find_fault "${restored[@]}"
  judged_fault=$REPLY judged_advanced=''
  [[ $judged_fault ]] && has_advanced "$just_committed_files" && judged_advanced=true

  [[ $claimed_status == passed && $has_work ]] && claims_pass=true
  if [[ $claims_pass && $just_committed ]] && holds_only_session_files; then
    set_aside_leftovers "$story_id" "after the agent's last commit"
    judged_leftovers=$REPLY
  fi
  note_agents_hidden_changes
  describe_uncommitted "$changes" "${claims_pass:+$hidden_agents}"
  facts=(status="$claimed_status" fault="$judged_fault" timed_out="$agent_timed_out" has_work="$has_work"
    uncommitted="$REPLY")
  judged_commit=$tree_head
  note_files "$committed" "$just_committed_files"

  is_ready_for_checks "${facts[@]}" && commands=("${attempt_commands[@]}")
  prove "$story_id" "$story_timeout_micros" "$attempt_log" "${commands[@]}" || return
  if ((${#failed_check[@]})); then
    describe_failure "${failed_check[@]}"
    facts+=(check_failure="$REPLY")
  fi
  [[ $proof_repair ]] && facts+=(uncommitted="$proof_repair")
  verdict "${facts[@]}"
  judged_outcome=${found[0]} judged_reason=${found[1]} judged_leftovers=${proof_leftovers:-$judged_leftovers}
  [[ $judged_outcome == passed ]] && warn_of_unpushed_submodules "$changes"
  for file in "${proof_restored[@]}"; do has "$file" "${restored[@]}" || restored+=("$file"); done
  json_list_unless_empty "${restored[@]}"
  judged_restored=$REPLY
}
