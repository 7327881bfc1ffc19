# Setting work aside under a ref, so that the tree is clean and nothing is lost.

# What set_aside last did. The ref is one commit on top of the branch, which holds just the files that were taken off
# it, and is empty if there were none. Kept files still differ from the base, because somebody else changed them too.
aside_ref='' aside_files='' aside_kept=''

# Their names must fit on a command line.
FILES_PER_PATCH=50

# Each command forgets an operation, and touches no file.
close_operations() {
  # This ends a merge, and a single cherry-pick or revert.
  git reset --quiet
  [[ -e $git_folder/sequencer ]] && git cherry-pick --quit
  [[ -e $git_folder/rebase-apply/applying ]] && git am --quit
  [[ -e $git_folder/rebase-apply ]] && git rebase --quit
  [[ -e $git_folder/rebase-merge ]] && git rebase --quit
  [[ -e $git_folder/BISECT_LOG ]] && git bisect reset HEAD
}

# Taking back a .gitignore would expose the files that it hides.
undoable() { # FILES
  only work "$1"
  filter "$REPLY" awk '!/(^|\/)[.]gitignore"?$/'
}

# Gives back the lines that a .gitignore has lost since BASE, so that what they hid is neither saved nor removed.
keep_ignoring() { # BASE OTHERS_FILES
  local file lines lost
  git diff --name-only --no-renames --diff-filter=MD "$1" -- ':(glob)**/.gitignore'
  lines_not_in "$2" "$REPLY"
  true_names "$REPLY"
  for file in "${found[@]}"; do
    read_text "$file"
    lines=$REPLY
    git_to_file cat-file blob "$1:$file"
    read_text "$scratch/out"
    filter_against "$lines" "$REPLY" '$0 != "" && !($0 in is_other)'
    lost=$REPLY
    must make_folder_for "$file"
    [[ $lost ]] && append_line "$file" "$lost"
  done
}

# Takes one commit's lines out of files in the index. A file in which somebody has since changed them keeps them.
revert_lines() { # COMMIT FILE...
  local commit=$1 file
  shift
  git_to_file --literal-pathspecs diff-tree -p --binary --no-commit-id "$commit" -- "$@"
  [[ -s $scratch/out ]] || return 0
  must mv -f "$scratch/out" "$scratch/in"
  run_git apply --cached --reverse -C1 --whitespace=nowarn <"$scratch/in" && return
  # Git applies all of a patch or none of it.
  if (($# > 1)); then for file; do revert_lines "$commit" "$file"; done; fi
}

revert_shared_files() { # COMMITS FILES
  local commit files start
  [[ $2 ]] || return 0
  split_lines "$1"
  for commit in "${found[@]}"; do
    files_changed_by "$commit"
    lines_in "$2" "$REPLY"
    true_names "$REPLY"
    files=("${found[@]}")
    for ((start = 0; start < ${#files[@]}; start += FILES_PER_PATCH)); do
      revert_lines "$commit" "${files[@]:start:FILES_PER_PATCH}"
    done
  done
}

# The tree of EVERYTHING without what COMMITS did since BASE. A SPARED file that was deleted stays so.
write_tree_without() { # EVERYTHING BASE COMMITS OTHERS_FILES SPARED
  local everything=$1 base=$2 own_files shared_files taken_back
  files_changed_by "$3"
  undoable "$REPLY"
  own_files=$REPLY
  lines_in "$4" "$own_files"
  shared_files=$REPLY
  changed_between "$base" "$everything" --diff-filter=D
  lines_in "$5" "$REPLY"
  join_with "$LF" "$shared_files" "$REPLY"
  lines_not_in "$REPLY" "$own_files"
  taken_back=$REPLY

  git read-tree "$base"
  changes_between "$base" "$everything"
  filter_against "$taken_back" "$REPLY" '!($2 in is_other)'
  stage_changes "$REPLY"
  revert_shared_files "$3" "$shared_files"
  git write-tree
}

# Makes the index and the files what they are in COMMIT, in time that grows only with their number.
check_out() { # COMMIT FILES_TO_LEAVE_ON_DISK
  unstage "$2"
  run_git update-index -q --refresh
  git write-tree
  git read-tree -m -u "$REPLY" "$1"
}

# Takes the uncommitted work off the disk, and the story's COMMITS since BASE off the branch, by a new commit.
# Other people's commits stay, and so do ignored files.
set_aside() { # parked|leftovers ID BASE COMMITS
  local kind=$1 id=$2 base=$3 to_undo=$4 what="the work of $2"
  local others_files head whole_tree everything ignored clean saved
  [[ $kind == leftovers ]] && what="what was left after $id"
  close_operations
  git rev-list "$base..HEAD"
  lines_not_in "$to_undo" "$REPLY"
  files_changed_by "$REPLY"
  others_files=$REPLY
  keep_ignoring "$base" "$others_files"
  look_at_tree
  head=$tree_head
  folders_in "$tree_untracked"
  exclude "$REPLY" 'a repository that cannot be set aside'

  stage_work
  git write-tree
  whole_tree=$REPLY
  make_commit "$head" "$whole_tree" "keep what $id left uncommitted"
  everything=$REPLY
  [[ $everything == "$head" ]] || to_undo=$everything${to_undo:+$LF}$to_undo
  git ls-files --cached --others --ignored --exclude-standard
  ignored=$REPLY
  with_scratch_index write_tree_without "$everything" "$base" "$to_undo" "$others_files" "$ignored"

  make_commit "$head" "$REPLY" "set aside $what"
  clean=$REPLY
  make_commit "$clean" "$whole_tree" "bring back $what"
  saved=$REPLY aside_ref=''
  if [[ $saved != "$clean" ]]; then
    aside_ref=refs/ralph/$kind/$id-${saved:0:7}
    git update-ref "$aside_ref" "$saved"
  fi

  changed_between "$clean" "$saved" --diff-filter=A
  lines_in "$ignored" "$REPLY"
  check_out "$clean" "$REPLY"
  move_head "$head" "$clean" "set aside $what"
  look_at_tree
  if [[ $tree_untracked ]]; then
    exclude "$tree_untracked" 'what cannot be set aside'
    look_at_tree
  fi
  changed_between "$clean" "$saved"
  aside_files=$REPLY
  changed_between "$base" "$clean"
  undoable "$REPLY"
  aside_kept=$REPLY
}

describe_parking() { # ID
  indented_files "$aside_files"
  [[ $aside_ref ]] && say "The work of $1 is parked at $aside_ref:$LF$REPLY" "$YELLOW"
  indented_files "$aside_kept"
  [[ $aside_kept ]] && say "These changes stay on the branch, since they are not the story's alone:$LF$REPLY" "$YELLOW"
}

# The loop never resets a submodule, and the next story must not start on one that was changed.
refuse_stubborn_work() {
  [[ $tree_work ]] || return 0
  indented_files "$tree_work"
  refuse "This could not be set aside:$LF$REPLY" \
    'Commit it, or reset a submodule with git submodule update. Then run the loop again.'
}
