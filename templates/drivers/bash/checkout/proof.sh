# Running the checks on a clean tree, and leaving it clean.

# What `prove` found beside the checks' results: the files that it put back, and the ref of what the checks left.
proof_restored=() proof_leftovers=''
# Why green checks do not prove the commit, if they changed it as they ran.
proof_repair=''

strayed_ending() { # START
  local commands=()
  resolve_commit "refs/heads/$run_branch"
  if is_ancestor "$1" "$REPLY"; then
    set_ending strayed "HEAD left $run_branch. The agent started at $1." \
      "If a rebase is open, run git rebase --abort. Then run the loop again: it switches back to $run_branch."
    return
  fi
  [[ $tree_head ]] && commands=("git branch rescued-${tree_head:0:7}" 'git stash --include-untracked')
  indented "${commands[@]}" "git checkout -B $run_branch $1"
  set_ending strayed "The history of $run_branch was rewritten. The agent started at $1." \
    "Run the loop again, to redo any story that was lost. Or first return with:$LF$REPLY"
}

# Looks at the tree after a child has run, and gives the changes committed since START. An ending if HEAD has strayed.
committed_since() { # START
  clear_git_locks
  look_at_tree
  [[ $tree_branch == "$run_branch" ]] && is_ancestor "$1" "$tree_head" && changes_between "$1" "$tree_head" && return
  strayed_ending "$1"
  return 1
}

# Takes the uncommitted work off the disk, and gives the ref that has it. WHEN says how it came to be there.
set_aside_leftovers() { # ID WHEN
  set_aside leftovers "$1" "$tree_head" ''
  if [[ $aside_ref ]]; then
    name_files "$aside_files"
    say "  Changed $2, and set aside at $aside_ref: $REPLY" "$YELLOW"
    warn 'If a tool writes such a file, add it to .gitignore. If you did, git cherry-pick -n REF brings it back.'
  fi
  REPLY=$aside_ref
}

# Runs the checks, and puts back the control files that they change. Their other changes stay on disk.
# Fails only with an ending.
run_guarded() { # TIMEOUT_MICROS LOG COMMAND...
  local log=$2 start=$tree_head before
  read_guarded . -w
  before=("${guarded[@]}")
  run_checks "$@"
  put_back "$log" '' "${before[@]}"
  proof_restored=("${found[@]}")
  committed_since "$start" || return
  files_of "$REPLY"
  only work "$REPLY"
  [[ $REPLY ]] || return 0
  name_files "$REPLY"
  warn "Committed while the checks ran, so not checked: $REPLY"
}

# Checks that changed a tracked file passed on their own version of it. A second run tells such a repair, which it
# leaves as it is, from a report that every run rewrites and no commit could hold. Fails only with an ending.
find_repair() { # TIMEOUT_MICROS LOG COMMAND...
  # The results that count are those of the first run.
  local changed after_first_run check_results failed_check proof_restored
  lines_not_in "$tree_untracked" "$tree_work"
  changed=$REPLY
  [[ $changed ]] || return 0
  name_files "$changed"
  say "  Running the checks again, since they changed $REPLY"
  tree_with_work
  after_first_run=$REPLY
  run_guarded "$@" || return
  tree_with_work
  changed_between "$after_first_run" "$REPLY"
  lines_not_in "$REPLY" "$changed"
  [[ $REPLY ]] || return 0
  name_files "$REPLY"
  proof_repair="the checks passed only after changing $REPLY. Run them, and commit what they change"
}

# Fails only with an ending.
prove() { # ID TIMEOUT_MICROS LOG COMMAND...
  local id=$1
  check_results='' failed_check=() proof_restored=() proof_leftovers='' proof_repair=''
  (($# > 3)) || return 0
  run_guarded "${@:2}" || return
  if [[ $open_attempt && ${#failed_check[@]} == 0 && ! $interruption ]]; then find_repair "${@:2}" || return; fi
  if [[ $tree_work ]]; then
    set_aside_leftovers "$id" 'while the checks ran'
    proof_leftovers=$REPLY
  fi
  check_for_signal
}

# Runs checks outside any attempt. Fails only with an ending.
check_between_stories() { # NAME TIMEOUT_MICROS COMMAND...
  local log=$RUNS/$run_id-$1.log changes=()
  [[ $begun_id ]] || changes=("${NO_STORY[@]}")
  open_iteration "$log"
  prove "$1" "$2" "$log" "${@:3}" || return
  close_iteration "${changes[@]}"
  refuse_stubborn_work
}

# Finds out whether the project's checks fail before the current story has touched anything, and sets red_check.
check_baseline() {
  local hidden
  red_check=()
  agents_hidden_changes
  hidden=$REPLY
  read_checks
  ((${#found[@]})) || warn 'The prompt lists no checks, so a pass proves only that work was committed.'
  [[ ${#found[@]} == 0 || $tree_work || $hidden ]] && return
  say 'Running the checks before the next story.'
  check_between_stories baseline "$default_timeout_micros" "${found[@]}" || return
  red_check=("${failed_check[@]}")
  ((${#red_check[@]})) || return 0
  # With commits of the story's on the branch, a check that hangs may be their doing.
  if [[ ! ${red_check[1]} && ! $begun_commits ]]; then
    check_ending 'No story could pass' 1 "${red_check[@]}"
    return 1
  fi
  warn 'The checks already fail. The agent will be told.'
}

reopen_story() { # FAILED_CHECK...
  local failure feedback
  describe_failure "$@"
  failure=$REPLY
  say "$story_id is open again: $failure" "$RED"
  format_feedback "it had passed, but after later work $failure" "$3"
  feedback=$REPLY
  set_status "$story_id" in_progress
  look_at_tree
  commit_control_files "open $story_id again"
  fresh_story_state "$story_id" "$story_title"
  close_iteration "${found[@]}" begun_feedback="$feedback" begun_reopened=true
}

# A later story can break an earlier one's own checks. The first such story is opened again, and its id given.
# Fails only with an ending.
recheck_stories() { # JUST_PROVEN...
  local proven=("$@") story command commands
  for story in "${prd_to_recheck[@]}"; do
    use_story "$story"
    commands=()
    for command in "${story_checks[@]}"; do has "$command" "${proven[@]}" || commands+=("$command"); done
    ((${#commands[@]})) || continue
    say "Running the checks of $story_id again."
    check_between_stories final "$story_timeout_micros" "${commands[@]}" || return
    proven+=("${commands[@]}")
    ((${#failed_check[@]})) || continue
    reopen_story "${failed_check[@]}"
    REPLY=$story_id
    return 0
  done
  REPLY=''
}
