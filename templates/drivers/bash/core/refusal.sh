# An error that a person can fix: its cause, and the remedy.

FIX_AND_RERUN='Fix that, then run the loop again.'
# The function that is told of a refusal. It stands in for the nearest `catch`.
on_refusal=print_error

refuse() { # CAUSE [REMEDY]
  "$on_refusal" "$1" "${2:-$FIX_AND_RERUN}"
  exit 1
}

# In a subshell, a program takes its place and so saves a fork.
exec_or_call() { # COMMAND...
  if declare -F "$1" >/dev/null; then "$@"; else exec "$@"; fi
}

# Runs a command that has to succeed, where a signal cannot stop it halfway. Gives its output.
must() { # COMMAND...
  REPLY=$(ignore_signals && exec_or_call "$@" 2>&1) || refuse "${REPLY#"$0: line "*: }"
}
