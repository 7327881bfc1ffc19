# Setting work aside under a ref, so that the tree is clean and nothing is lost.

# What save_work last saved. The ref is empty when there was nothing to save.
saved_floor='' saved_commit='' saved_ref='' saved_uncommitted=()

# Taking back a .gitignore would expose the files that it hides.
to_undo() { # FLAG...
  local file files=()
  changed_between "$saved_floor" "$saved_commit" "$@"
  for file in "${found[@]}"; do [[ /$file == */.gitignore ]] || files+=("$file"); done
  only work "${files[@]}"
}

# Gives back the lines that a .gitignore has lost since FLOOR, so that what they hid is neither saved nor removed.
keep_ignoring() { # FLOOR
  local file line lines lost
  git diff -z --name-only --no-renames --diff-filter=MD "$1" -- ':(glob)**/.gitignore'
  split_nul
  for file in "${found[@]}"; do
    read_lines "$file"
    lines=("${found[@]}") lost=''
    git cat-file blob "$1:$file"
    read_lines "$scratch/out"
    for line in "${found[@]}"; do has "$line" '' "${lines[@]}" || lost+=${lost:+$LF}$line; done
    must make_folder_for "$file"
    [[ ! $lost ]] || must append_line "$file" "$lost"
  done
}

# Saves all work since FROM, untracked files included, under refs/ralph/.
save_work() { # parked|leftovers ID FROM
  # Undoing a merge would undo other people's commits.
  git rev-list -1 --first-parent --merges "$3..HEAD"
  saved_floor=${REPLY:-$3}
  # This also ends a merge that was left open.
  git reset --quiet
  keep_ignoring "$3"
  read_tree
  tree_with "$tree_head" "${tree_work[@]}"
  make_commit "$tree_head" "$REPLY" "$2 $1"
  saved_commit=$REPLY saved_ref='' saved_uncommitted=("${tree_work[@]}")
  to_undo
  ((${#found[@]})) || return 0
  saved_ref=refs/ralph/$1/$2-${saved_commit:0:7}
  git update-ref "$saved_ref" "$saved_commit"
}

# Moves the files that are ignored and on disk from `found` to `spared`.
spare_ignored() {
  local pattern file files=("${found[@]}")
  ((${#found[@]})) || return 0
  join_nul ./ "${found[@]}"
  # For each file it prints a source, a line number, the pattern that matched, if any, and the file.
  try_git check-ignore --no-index --verbose --non-matching -z --stdin <"$scratch/in"
  found=()
  for file in "${files[@]}"; do
    read -r -d '' && read -r -d '' && IFS= read -r -d '' pattern && read -r -d '' || pattern=''
    if [[ $pattern == [!\!]* && -e $file ]]; then spared+=("$file"); else found+=("$file"); fi
  done <"$scratch/out"
}

# Returns saved work to the floor, by a new commit if one is needed. Ignored files stay on disk.
undo_work() { # SUBJECT ALSO_COMMIT...
  local added deleted spared=()
  to_undo --diff-filter=A
  spare_ignored
  added=("${found[@]}")
  to_undo --diff-filter=D
  spare_ignored
  deleted=("${found[@]}")
  stage "${saved_uncommitted[@]}" "${@:2}"
  unstage "${spared[@]}"
  # Added files go first, since one may stand where a folder has to come back, or the reverse.
  restore_from "$saved_floor" "${added[@]}"
  to_undo --diff-filter=ad
  restore_from "$saved_floor" "${deleted[@]}" "${found[@]}"
  git write-tree
  commit_tree "$REPLY" "$1"
}
