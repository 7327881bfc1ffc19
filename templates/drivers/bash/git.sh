# Asking git, and the driver's own commits.

GIT_SETTINGS=(-c core.hooksPath=/dev/null -c submodule.recurse=false)

# What read_tree last saw. The head is empty when there is no commit yet. The lists are of uncommitted changes.
tree_head='' tree_branch='' tree_control=() tree_work=()

# The output is in $scratch/out, and if it is one line, in REPLY too.
try_git() { # ARGUMENT...
  local status
  # In its own process group, Ctrl-C cannot stop git halfway.
  detach exec_as_user git "${GIT_SETTINGS[@]}" "$@" >"$scratch/out" 2>"$scratch/error" ||
    fail "Could not write in $scratch."
  reap $!
  status=$?
  IFS= read -r -n 4096 REPLY <"$scratch/out"
  return "$status"
}

git_error() {
  read_bytes "$scratch/error"
  trim "$REPLY"
}

# If the user exports a function of this name, the agent must not get this one in its place.
unset -f git
git() { # ARGUMENT...
  try_git "$@" && return
  git_error
  fail "git $1 failed: $REPLY"
}

split_nul() {
  local field
  found=()
  while IFS= read -r -d '' field; do found+=("$field"); done <"$scratch/out"
}

# Writes $scratch/in, for a command to read.
join_nul() { # PREFIX FILE...
  local prefix=$1
  shift
  { (($# == 0)) || printf "$prefix%s\\0" "$@"; } 2>/dev/null >"$scratch/in" || fail "Could not write in $scratch."
}

sort_unique() { # FILE...
  found=("$@")
  (($# > 1)) || return 0
  join_nul '' "$@"
  must sort -zu -o "$scratch/out" "$scratch/in"
  split_nul
}

locate_state() {
  local out prefix
  if ! out=$(exec_as_user git rev-parse --show-prefix --git-path ralph 2>/dev/null); then
    out=$(exec_as_user git rev-parse 2>&1)
    refuse "This is not a git repository that git can use: $out" 'Install git, or run git init.'
  fi
  prefix=${out%%"$LF"*} state_folder=${out#*"$LF"}
  [[ $prefix ]] && refuse ".ralph/ is in $prefix, not at the top of the repository." 'Move it and prd.json there.'
  [[ $state_folder == /* || $state_folder == ?:/* ]] || state_folder=$PWD/$state_folder
  [[ -d $state_folder ]] || must mkdir -p "$state_folder"
}

read_tree() {
  local entry file files=() unstaged=''
  git --no-optional-locks status --porcelain=v2 --branch --no-ahead-behind --no-renames -uall \
    --ignore-submodules=untracked -z
  split_nul
  for entry in "${found[@]}"; do
    case $entry in
      '# branch.oid (initial)') tree_head='' ;;
      '# branch.oid '*) tree_head=${entry##* } ;;
      '# branch.head '*) tree_branch=${entry##* } ;;
      'u '*) files+=("${entry#* * * * * * * * * * }") ;;
      '1 '*)
        file=${entry#* * * * * * * * }
        files+=("$file")
        # A file taken out of the index alone is listed again, as untracked.
        [[ $entry == '1 D'* && -e $file ]] && unstaged+=//$file//
        ;;
      '? '*) [[ $unstaged == *"//${entry:2}//"* ]] || files+=("${entry:2}") ;;
    esac
  done
  only control "${files[@]}"
  tree_control=("${found[@]}")
  only work "${files[@]}"
  tree_work=("${found[@]}")
}

changed_between() { # OLDER NEWER FLAG...
  found=()
  [[ $1 == "$2" ]] && return
  git diff-tree -r -z --name-only "${@:3}" "$1" "$2"
  split_nul
}

# The files changed from OLDER to NEWER. Fails if OLDER is not an ancestor of it.
descent() { # OLDER NEWER
  found=()
  [[ $1 == "$2" ]] && return
  # Mostly there is one new commit, and then one call answers both questions.
  try_git diff-tree -r -z --name-only --format=%P "$2"
  split_nul
  if [[ ${found[0]} == "$1" && ${found[1]} == "$LF"* ]]; then
    found=("${found[1]:1}" "${found[@]:2}")
  else
    try_git merge-base --is-ancestor "$1" "$2" && changed_between "$1" "$2"
  fi
}

# Stages files as they are on disk. A runtime file is taken out of the index instead.
stage() { # FILE...
  local file track=() untrack=()
  for file; do
    kind_of "$file"
    if [[ $REPLY == runtime ]]; then untrack+=("$file"); else track+=("$file"); fi
  done
  if ((${#track[@]})); then
    join_nul '' "${track[@]}"
    git update-index --add --remove --replace -z --stdin <"$scratch/in"
  fi
  unstage "${untrack[@]}"
}

unstage() { # FILE...
  (($#)) || return 0
  join_nul '' "$@"
  git update-index --force-remove -z --stdin <"$scratch/in"
}

# Makes these files, on disk and in the index, what they are in COMMIT.
restore_from() { # COMMIT FILE...
  (($# > 1)) || return 0
  join_nul ':(literal)' "${@:2}"
  git restore --source="$1" -SW --pathspec-from-file=- --pathspec-file-nul <"$scratch/in"
}

# The tree of HEAD with these files as they are on disk, made without touching the user's index.
tree_with() { # HEAD FILE...
  local extra_env=("GIT_INDEX_FILE=$state_folder/index")
  remove "$state_folder/index.lock"
  git read-tree "${1:---empty}"
  stage "${@:2}"
  git write-tree
}

# Makes a commit on top of HEAD, on no branch. With nothing to commit, gives HEAD.
make_commit() { # HEAD TREE SUBJECT
  if [[ $1 ]] && git rev-parse "$1^{tree}" && [[ $REPLY == "$2" ]]; then
    REPLY=$1
  else
    git commit-tree "$2" ${1:+-p "$1"} -m "chore(ralph): $3"
  fi
}

# Commits a tree to the branch, and moves tree_head.
commit_tree() { # TREE SUBJECT
  local commit
  make_commit "$tree_head" "$1" "$2"
  commit=$REPLY
  [[ $commit == "$tree_head" ]] || git update-ref -m "chore(ralph): $2" HEAD "$commit" "$tree_head"
  tree_head=$commit
}

# Commits these files alone, whatever else is staged.
commit_files() { # SUBJECT FILE...
  tree_control=()
  (($# > 1)) || return 0
  stage "${@:2}"
  tree_with "$tree_head" "${@:2}"
  commit_tree "$REPLY" "$1"
}

# Tells one state of uncommitted work from another. It is empty for a clean tree.
hash_work() {
  local base=$tree_head file folders=()
  REPLY=''
  ((${#tree_work[@]})) || return 0
  [[ $base ]] || { empty_tree && base=$REPLY; }
  tree_with "$tree_head" "${tree_work[@]}"
  git diff-tree -r -z "$base" "$REPLY"
  split_nul
  for file in "${tree_work[@]}"; do [[ $file == */ ]] && folders+=("$file"); done
  join_nul '' "${found[@]}" "${folders[@]}"
  git hash-object --stdin <"$scratch/in"
}

# Where the loop's branch points, whatever HEAD does. Empty if it is gone.
branch_tip() {
  try_git rev-parse --verify --quiet "refs/heads/$run_branch"
}

empty_tree() {
  git mktree </dev/null
}
