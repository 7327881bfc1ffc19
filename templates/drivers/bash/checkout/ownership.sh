# Telling a story's commits from those that a person made, or that were merged in.

# The agent commits under this name. The author stays the user.
committer_for() { # ID
  REPLY="$identity_name (ralph $1)"
}

# The story's commits in FROM..TO, newest first. A wrapper may drop the committer's name, so a commit also counts
# if it was made on this branch, and its subject starts with the story's id or ends with it in brackets.
story_commits() { # ID FROM TO
  local names_story="^([^[:space:]]+: )?[[]?$1([^[:alnum:]_]|\$)|[(]$1[)]\$"
  local own_committer made_here commit committer author subject commits=''
  REPLY=''
  [[ $2 == "$3" ]] && return
  committer_for "$1"
  own_committer=$REPLY
  git rev-list --first-parent "$2..$3"
  made_here=$REPLY
  git_to_file log --topo-order --no-show-signature --format=%H%x1f%cn%x1f%ae%x1f%s "$2..$3" --
  while IFS=$SEPARATOR read -r commit committer author subject; do
    if [[ $committer == "$own_committer" && $author == "$identity_email" ]] ||
      [[ $subject =~ $names_story && $made_here == *"$commit"* ]]; then
      commits+=${commits:+$LF}$commit
    fi
  done <"$scratch/out"
  REPLY=$commits
}

# The files that these commits changed, some more than once. A merge counts for what neither side had.
files_changed_by() { # COMMITS
  git_with "$1" "${DIFF_TREE[@]}" --stdin --root -c --name-only --no-commit-id
}
