# What must hold of the loop's own files before any agent starts, and which changes belong to them.

GITIGNORE_LINES=('# ralph runtime files' "${RUNTIME_FILES[@]}")

# Finds out now what would otherwise fail in the middle of the night.
refuse_unless_runnable() {
  local model
  validate_branch_name "$prd_branch"
  find_runner
  require_prompt
  for model in "${prd_models[@]}"; do runner_args "${run_model:-$model}"; done
  run_git check-ignore --quiet "$PRD" || return 0
  refuse 'git ignores prd.json, and the loop needs it tracked.' 'Run: git add --force prd.json'
}

lines_not_ours() { # FILE
  local line
  read_lines "$1"
  REPLY=''
  for line in "${found[@]}"; do has "$line" "${GITIGNORE_LINES[@]}" || REPLY+=$line$LF; done
}

# A .gitignore that only gained the ralph lines is part of the scaffold, and no one's work.
count_gitignore_as_scaffold() {
  local committed
  [[ $LF$tree_work$LF == *"$LF.gitignore$LF"* && -e .gitignore ]] || return 0
  run_git cat-file blob HEAD:.gitignore
  lines_not_ours "$scratch/out"
  committed=$REPLY
  lines_not_ours .gitignore
  [[ $REPLY == "$committed" ]] || return 0
  lines_not_in .gitignore "$tree_work"
  tree_work=$REPLY tree_control+=${tree_control:+$LF}.gitignore
}

# Git ignores progress.txt, so a fresh clone lacks it.
ensure_progress_file() {
  [[ -e $PROGRESS ]] || put "$PROGRESS" "$PATTERNS_HEADING$LF"
}
