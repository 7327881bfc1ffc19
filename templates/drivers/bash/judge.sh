# Judging an iteration by the repository. The agent's words prove nothing.

LEFTOVERS_WARNING='What the checks write goes to refs/ralph/leftovers/. Add it to .gitignore, or stop them writing.'
MEMORY_FILES=(CLAUDE.md AGENTS.md GEMINI.md)

# `committed` is everything committed since the base. `files` is JSON: the work alone, committed or not.
verdict_outcome='' verdict_reason='' verdict_commit='' verdict_committed=() verdict_files='' verdict_leftovers=''

# A note in a memory file is not a story's work, unless the story names that file.
is_real_work() { # FILE...
  local file
  only work "$@"
  for file in "${found[@]}"; do
    has "${file##*/}" "${MEMORY_FILES[@]}" && [[ $story_text != *"${file##*/}"* ]] || return 0
  done
  return 1
}

# Git commits only a pointer to a repository inside this one. Unless it is a submodule, its files are in no commit.
find_nested_repository() { # FILE...
  local file modules
  read_bytes .gitmodules
  modules=$REPLY REPLY=''
  for file; do [[ -e $file/.git && $modules != *"$file"* ]] && REPLY=$file && return; done
}

strayed() { # START
  local rescue=''
  if branch_tip && descent "$1" "$REPLY"; then
    end_with strayed "HEAD left $run_branch. The agent started at $1." \
      "If a rebase is open, run git rebase --abort. Then run the loop again: it switches back to $run_branch."
  fi
  [[ $tree_head ]] && rescue="git branch rescued-${tree_head:0:7} && git stash --include-untracked && "
  end_with strayed "The history of $run_branch was rewritten. The agent started at $1." \
    "Return with: ${rescue}git checkout -B $run_branch $1${LF}Or run the loop again, to redo any story that was lost."
}

# The files committed since START. Ends the run if HEAD has left the branch or its history.
committed_since() { # START
  [[ $tree_branch == "$run_branch" ]] && descent "$1" "$tree_head" && return
  strayed "$1"
}

# Runs the checks on a clean tree, and leaves it clean.
prove() { # ID TIMEOUT_MICROS LOG COMMAND...
  local id=$1 log=$3 start=$tree_head before
  check_results='' check_failure='' check_tail='' verdict_leftovers=''
  (($# > 3)) || return 0
  read_guarded . -w
  before=("${guarded[@]}")
  run_checks "${@:2}"
  put_back "$log" '' "${before[@]}"
  read_tree
  committed_since "$start"
  if ((${#found[@]} + ${#tree_work[@]})); then
    save_work leftovers "$id" "$start"
    undo_work "$id set aside what the checks left"
    [[ $saved_ref ]] && warn "$LEFTOVERS_WARNING"
    verdict_leftovers=$saved_ref
    read_tree
  fi
  stop_if_signalled
}

rule() { # OUTCOME REASON
  verdict_outcome=$1 verdict_reason=$2
}

judge() { # WORK_HASH_BEFORE COMMAND...
  local just_committed nested has_work='' is_claimed='' did_nothing='' is_dirty=''
  restored=() claimed_status=$story_status has_new_notes=''
  put_back "$open_log" "$story_id" "${saved[@]}"
  read_tree
  committed_since "$open_head"
  just_committed=("${found[@]}")
  [[ $effort_base == "$open_head" ]] || changed_between "$effort_base" "$tree_head"
  verdict_commit=$tree_head verdict_committed=("${found[@]}")
  work_list "${verdict_committed[@]}"
  verdict_files=$REPLY
  ((${#tree_work[@]})) && is_dirty=true
  is_real_work "${verdict_committed[@]}" && has_work=true
  find_nested_repository "${verdict_committed[@]}"
  nested=$REPLY
  [[ $claimed_status == passed && ! $is_dirty && ! $nested && $has_work ]] && is_claimed=true
  only work "${just_committed[@]}"
  if [[ $agent_failed && ${#found[@]} == 0 ]]; then
    hash_work
    [[ $REPLY == "$1" ]] && did_nothing=true
  fi
  shift
  [[ $is_claimed ]] || set --
  prove "$story_id" "$story_timeout_micros" "$open_log" "$@"

  if [[ $claimed_status == blocked ]]; then
    rule blocked 'the agent marked it blocked'
  elif [[ $is_claimed && ! $check_failure ]]; then
    rule passed ''
  elif [[ $agent_failure == limit ]]; then
    rule rate-limited 'the agent hit a rate or usage limit'
  elif [[ $did_nothing || ($agent_error && $agent_failure) ]]; then
    rule agent-error 'the agent ended with an error'
  elif [[ $agent_timed_out ]]; then
    rule timeout 'the agent ran out of time'
  elif [[ $is_dirty ]]; then
    rule uncommitted 'work was left uncommitted'
  elif [[ $nested ]]; then
    rule uncommitted "$nested has a .git of its own, so its files are in no commit"
  elif [[ $claimed_status == passed && ! $has_work ]]; then
    rule no-change 'it was marked passed with no work behind it'
  elif [[ $check_failure ]]; then
    rule checks-failed "$check_failure"
  else
    rule unfinished 'the agent ended without marking it passed'
  fi
}
