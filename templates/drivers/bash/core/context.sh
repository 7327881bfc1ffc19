# What the core works with, and the habits of the whole file.

# The environment of the agent, the checks and git. It is copied first, before a name in this file can replace one.
run_env=()
# shellcheck disable=SC2013 # A name is one word.
for ralph_name in $(awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/) print name }'); do
  [[ ${!ralph_name+set} ]] && run_env+=("$ralph_name=${!ralph_name}")
done

# - A function gives text in REPLY and a short list in `found`, since `refuse` could not end the run from inside $(...).
# - A list that can be long, such as one of files or commits, is text with one item a line. Bash 3.2 takes quadratic
#   time to fill an array.
# - A record is a list of NAME=VALUE words, which a function opens with `local`.
# - The empty string is false, and also stands for "nothing".
# - Bash has no fractions, so times are in microseconds, and money is in hundred-millionths of a dollar.
found=()

# To the driver, text is bytes.
export LC_ALL=C
set +o allexport +o errexit +o noclobber +o noglob +o nounset
shopt -s dotglob nullglob
shopt -u patsub_replacement 2>/dev/null

# The branch holds the results.
run_id='' run_branch=''
# The state folder is in the git folder, out of reach of an agent's clean-up. The scratch folder is this run's alone.
git_folder='' state_folder='' scratch=''
# The name of the signal that has come, and the exit code for it.
interruption='' interruption_code=0

new_run_id() {
  must date -u +%Y%m%d-%H%M%S
  REPLY=$REPLY-$$
}
