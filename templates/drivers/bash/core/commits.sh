# The loop's own commits. They are made with plumbing, so no hook or signing key can hold them up.

# The author's address.
identity_email=''

# Finds out who commits. Where git knows nobody, this puts a name into the run's environment.
ensure_identity() {
  local author
  if try_git var GIT_AUTHOR_IDENT && author=${REPLY##*<} && try_git var GIT_COMMITTER_IDENT; then
    identity_email=${author%%>*}
    return
  fi
  identity_email=ralph@localhost
  warn 'git has no user.name and user.email, so this run commits as ralph <ralph@localhost>.'
  run_env+=(GIT_{AUTHOR,COMMITTER}_NAME=ralph GIT_{AUTHOR,COMMITTER}_EMAIL="$identity_email")
}

# Runs a function with an empty index of the loop's own, for making trees without touching the user's.
with_scratch_index() { # COMMAND...
  local extra_env=("GIT_INDEX_FILE=$state_folder/index")
  remove "$state_folder/index" "$state_folder/index.lock"
  "$@"
}

unstage() { # FILES
  git_with "$1" update-index --force-remove --stdin
}

# Stages files as they are on disk. A runtime file is taken out of the index instead.
stage() { # FILES
  local runtime_files
  only runtime "$1"
  runtime_files=$REPLY
  lines_not_in "$runtime_files" "$1"
  git_with "$REPLY" update-index --add --remove --replace --stdin
  unstage "$runtime_files"
}

# Stages all the work that git can take. What it cannot, such as an unreadable file, stays uncommitted.
stage_work() {
  run_git add --all --ignore-errors -- "${WORK_PATHS[@]}" || true
}

stage_changes() { # CHANGES
  filter "$1" awk '{ print $2, $4 substr($0, index($0, "\t")) }'
  git_with "$REPLY" update-index --index-info
}

# Makes a few files, on disk and in the index, what they are in COMMIT.
restore_from() { # COMMIT FILES
  git_with "$2" --literal-pathspecs restore --source="$1" -SW --pathspec-from-file=-
}

write_tree_with() { # HEAD FILES
  git read-tree "${1:---empty}"
  stage "$2"
  git write-tree
}

# The tree of HEAD with these files as they are on disk.
tree_with() { # HEAD FILES
  with_scratch_index write_tree_with "$@"
}

write_tree_with_work() {
  # The index's own time tells git which files may have changed since it looked.
  [[ -e $git_folder/index ]] && must cp -p "$git_folder/index" "$state_folder/index"
  stage_work
  git write-tree
}

# The tree of the index, with all work as it is on disk.
tree_with_work() {
  with_scratch_index write_tree_with_work
}

# Tells one state of uncommitted work from another, by the same bytes in every runtime. It is empty for a clean tree.
hash_work() {
  local base=$tree_head folder folders
  REPLY=''
  [[ $tree_work ]] || return 0
  [[ $base ]] || { empty_tree && base=$REPLY; }
  folders_in "$tree_work"
  true_names "$REPLY"
  folders=("${found[@]}")
  tree_with_work
  git_to_file "${DIFF_TREE[@]}" -z "$base" "$REPLY" -- "${WORK_PATHS[@]}"
  must mv -f "$scratch/out" "$scratch/in"
  for folder in "${folders[@]}"; do
    printf '%s\0' "$folder" 2>/dev/null >>"$scratch/in" || refuse_unwritten "$scratch/in"
  done
  git hash-object --stdin <"$scratch/in"
}

# Makes a commit on top of PARENT, on no branch. With nothing to commit, gives PARENT.
make_commit() { # PARENT TREE SUBJECT
  if [[ $1 ]] && git rev-parse "$1^{tree}" && [[ $REPLY == "$2" ]]; then
    REPLY=$1
  else
    git commit-tree "$2" ${1:+-p "$1"} -m "chore(ralph): $3"
  fi
}

move_head() { # FROM TO SUBJECT
  [[ $1 == "$2" ]] || git update-ref -m "chore(ralph): $3" HEAD "$2" "$1"
}

# Commits these files alone, whatever else is staged, and gives the new HEAD.
commit_files() { # HEAD FILES SUBJECT
  local commit=$1
  if [[ $2 ]]; then
    stage "$2"
    tree_with "$1" "$2"
    make_commit "$1" "$REPLY" "$3"
    commit=$REPLY
    move_head "$1" "$commit" "$3"
  fi
  REPLY=$commit
}
