# Telling a story's commits from those that a person made, or that were merged in.

# The time zone of the agent's commit dates, which no place has. A mark in the committer's name would be in sign-offs.
AGENTS_ZONE=+0001

# The agent commits with this date. The author's date stays true.
agents_commit_date() {
  now
  REPLY="@$REPLY $AGENTS_ZONE"
}

# The subject starts with the story's id, has it as its scope, or ends with it in brackets.
names_story() { # SUBJECT ID
  local pattern="^([^[:space:]]+: )?[[]?$2([^[:alnum:]_]|\$)|^[[:alnum:]_]+[(]$2[)]|[[(]$2[])][.]?\$"
  [[ $1 =~ $pattern ]]
}

# Each commit as its hash, a tab and then these fields of git's, newest first. That is also in $scratch/out.
list_commits() { # FIELDS REVISION...
  git log --topo-order --no-show-signature "--format=%H%x09$1" "${@:2}" --
}

# The story's commits in FROM..TO, newest first. Earlier releases marked them in the committer's name. If none has a
# mark, a wrapper may have dropped it. Then those count that were made on this branch, and whose subject names the story.
story_commits() { # ID FROM TO
  local commit fields commits=''
  REPLY=''
  [[ $2 == "$3" ]] && return
  list_commits '<%ae>%cn %ci' "$2..$3"
  while IFS=$TAB read -r commit fields; do
    [[ $fields == "<$identity_email>"* ]] || continue
    [[ $fields == *"$AGENTS_ZONE" || $fields == *"(ralph $1)"* ]] && commits+=${commits:+$LF}$commit
  done <"$scratch/out"
  if [[ ! $commits ]]; then
    list_commits '<%ae>%s' --first-parent "$2..$3"
    while IFS=$TAB read -r commit fields; do
      [[ $fields == "<$identity_email>"* ]] && names_story "${fields#*>}" "$1" && commits+=${commits:+$LF}$commit
    done <"$scratch/out"
  fi
  REPLY=$commits
}

# What COMMITS have become in FROM..TO. A rebase keeps a commit's author, its time and its subject.
rebased_commits() { # COMMITS FROM TO
  local kept='%ae %at %s' known
  REPLY=''
  [[ $1 ]] || return 0
  split_lines "$1"
  list_commits "$kept" --no-walk --ignore-missing "${found[@]}"
  filter "$REPLY" cut -f 2
  known=$REPLY
  list_commits "$kept" "$2..$3"
  filter_against "$known" "$REPLY" '$2 in is_other { print $1 }'
}

# The commit by which a person has cherry-picked the story's parked work onto the branch. Fails if there is none, or
# if the story has been worked on since.
picked_back_commit() { # ID
  local commit committer subject steps="^chore\\(ralph\\): (record|(bring back|set aside|note where) the work of) $1( |\$)"
  list_commits %s -1 -E "--grep=$steps" HEAD
  [[ ${REPLY#*"$TAB"} == "chore(ralph): bring back the work of $1" ]] || return
  commit=${REPLY%%"$TAB"*}
  list_commits '%cn %ci%x09%s' "$commit..HEAD"
  while IFS=$TAB read -r _ committer subject; do
    [[ $committer == *"(ralph $1)"* ]] && return 1
    [[ $committer == *"$AGENTS_ZONE" ]] && names_story "$subject" "$1" && return 1
  done <"$scratch/out"
  REPLY=$commit
}

# The files that these commits changed, some more than once. A merge counts for what neither side had.
files_changed_by() { # COMMITS
  git_with "$1" "${DIFF_TREE[@]}" --stdin --root -c --name-only --no-commit-id
}
