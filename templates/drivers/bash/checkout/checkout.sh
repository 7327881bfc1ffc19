# The user's checkout, in which the driver works, and what one run knows of it.

# From the command line. It overrides each story's.
run_model=''
tally=("${EMPTY_TALLY[@]}")
# How many times this run has started the agent.
agent_runs=0
# A check of the project's that failed before the current story could have broken it.
red_check=()
# For the journal, which also gets an iteration that ends unjudged.
iteration_began='' iteration_usage=''

# Reads the tree afresh. A worktree that an agent made inside it is no work.
look_at_tree() {
  local folder worktrees=''
  read_tree
  folders_in "$tree_untracked"
  split_lines "$REPLY"
  for folder in "${found[@]}"; do
    unquote "$folder"
    [[ -f $REPLY.git ]] && worktrees+=${worktrees:+$LF}$folder
  done
  [[ $worktrees ]] || return 0
  exclude "$worktrees" 'another worktree'
  read_tree
}
