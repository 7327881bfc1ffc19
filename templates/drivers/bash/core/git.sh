# Asking git.

# The mode of a pointer to another repository.
GITLINK=160000
DIFF_TREE=(diff-tree -r --ignore-submodules=none)
GIT_SETTINGS=(-c core.hooksPath=/dev/null -c submodule.recurse=false -c core.quotePath=false)

# What `git status` said at the last look. The head is empty when there is no commit yet.
tree_head='' tree_branch=''
# Uncommitted changes, and the part of the work that git does not track.
tree_control='' tree_work='' tree_untracked=''
# Ignored files and folders, and submodules whose only change is untracked files.
tree_ignored='' tree_untidy_submodules=''

# Runs no hook, so nothing can hold it up. The output is in $scratch/out.
run_git() { # ARGUMENT...
  # In its own process group, Ctrl-C cannot stop git halfway.
  detach exec_as_user git "${GIT_SETTINGS[@]}" "$@" >"$scratch/out" 2>"$scratch/error" ||
    refuse_unwritten "$scratch/out"
  reap $!
}

# Also gives the output, without its last line break.
try_git() { # ARGUMENT...
  local status
  run_git "$@"
  status=$?
  read_output "$scratch/out"
  return "$status"
}

git_error() {
  read_bytes "$scratch/error"
  trim "$REPLY"
}

refuse_for_git() { # ARGUMENT...
  while [[ $1 == -* ]]; do shift; done
  git_error
  refuse "git $1 failed: $REPLY"
}

# If the user exports a function of this name, the agent must not get this one in its place.
unset -f git
git() { # ARGUMENT...
  try_git "$@" || refuse_for_git "$@"
}

# For output that is too long to be worth holding, or that has NULs.
git_to_file() { # ARGUMENT...
  run_git "$@" || refuse_for_git "$@"
}

# Runs git with these lines as its input, unless there are none.
git_with() { # LINES ARGUMENT...
  REPLY=''
  [[ $1 ]] || return 0
  put "$scratch/in" "$1$LF"
  shift
  git "$@" <"$scratch/in"
}

open_repo() {
  local out prefix
  if ! out=$(exec_as_user git rev-parse --show-prefix --git-path ralph 2>/dev/null); then
    out=$(exec_as_user git rev-parse 2>&1)
    [[ $out == *safe.directory* ]] && refuse 'git will not use this repository, since another user owns it.' \
      "Run the loop as that user, or: git config --global --add safe.directory \"$PWD\""
    refuse "This is not a git repository that git can use: $out" 'Install git, or run git init.'
  fi
  prefix=${out%%"$LF"*} state_folder=${out#*"$LF"}
  [[ $prefix ]] && refuse ".ralph/ is in $prefix, not at the top of the repository." 'Move it and prd.json there.'
  [[ $state_folder == /* || $state_folder == ?:/* ]] || state_folder=$PWD/$state_folder
  git_folder=${state_folder%/*}
  [[ -d $state_folder ]] || must mkdir -p "$state_folder"
}

# Sorts the lines of `git status` into lists, and prints each with a separator after it.
AWK_TREE='
  function after(fields,   rest) {
    for (rest = $0; fields > 0; fields--) rest = substr(rest, index(rest, " ") + 1)
    return rest
  }
  function add(list, item) { items[list, ++size[list]] = item }
  # A file that was taken out of the index alone is listed again, as untracked.
  function add_change(file) { if (!seen[file]++) add(kind_of(file), file) }
  function show(list,   at) {
    for (at = 1; at <= size[list]; at++) printf "%s%s", (at > 1 ? "\n" : ""), items[list, at]
    printf "%s", separator
  }
  /^# branch.oid / && $3 != "(initial)" { add("head", $3) }
  /^# branch.head / { add("branch", $3) }
  /^1 [.]M S[.][.]U / { add("untidy", after(8)); next }
  /^1 [.]M N/ && $5 ~ /^100/ && $5 == $6 { add("edited", $8 "\t" after(8)) }
  /^1 / { add_change(after(8)) }
  /^u / { add_change(after(10)) }
  /^[?] / { add_change(after(1)) }
  /^[?!] / && kind_of(after(1)) == "work" { add($1 == "?" ? "untracked" : "ignored", after(1)) }
  END {
    show("head"); show("branch"); show("control"); show("work"); show("untracked"); show("ignored"); show("untidy")
    show("edited")
  }
'

# A file with just the bytes that git holds is no change. Git calls it one if its attributes would convert them.
drop_unchanged() { # HASHES_AND_FILES
  local unchanged
  [[ $1 ]] || return 0
  files_of "$1"
  try_git hash-object --no-filters --stdin-paths <"$scratch/filtered"
  filter_against "$REPLY" "$1" 'other[FNR] == $1 "" { print $2 }'
  unchanged=$REPLY
  lines_not_in "$unchanged" "$tree_work"
  tree_work=$REPLY
  lines_not_in "$unchanged" "$tree_control"
  tree_control=$REPLY
}

read_tree() {
  local edited
  git_to_file --no-optional-locks status --porcelain=v2 --branch --no-ahead-behind --no-renames \
    -uall --ignored=matching --ignore-submodules=none
  run_filter awk -v runtime_pattern="$RUNTIME_PATTERN" -v separator="$SEPARATOR" "$AWK_KIND_OF $AWK_TREE" "$scratch/out"
  IFS=$SEPARATOR read -r -d '' tree_head tree_branch tree_control tree_work tree_untracked tree_ignored \
    tree_untidy_submodules edited _ <"$scratch/filtered"
  drop_unchanged "$edited"
}

# A change is a line ":OLD_MODE MODE OLD_HASH HASH LETTER<tab>FILE". The letter is A for added and D for deleted.
changes_between() { # OLDER NEWER FLAG...
  REPLY=''
  [[ $1 == "$2" ]] || git "${DIFF_TREE[@]}" "${@:3}" "$1" "$2"
}

files_of() { # CHANGES
  filter "$1" cut -f 2
}

changed_between() { # OLDER NEWER FLAG...
  changes_between "$@" --name-only
}

is_ancestor() { # OLDER NEWER
  [[ $1 == "$2" ]] || run_git merge-base --is-ancestor "$1" "$2"
}

# The commit that a name stands for. Empty if there is none.
resolve_commit() { # NAME
  try_git rev-parse --verify --quiet "$1^{commit}"
}

empty_tree() {
  git mktree </dev/null
}
