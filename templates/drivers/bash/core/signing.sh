# Finding out, before an agent starts, whether it will be able to commit.

SIGNING_TIMEOUT_MICROS=$((20 * SECOND))

signs_commits() {
  try_git config --type=bool commit.gpgSign && [[ $REPLY == true ]]
}

# Signs a commit that is on no branch. Like the agent, it cannot read a passphrase from the terminal.
refuse_if_signing_fails() { # LOG
  empty_tree
  run_quietly 'git commit-tree -S' "$SIGNING_TIMEOUT_MICROS" "$1" git commit-tree -S -m 'A test of signing' "$REPLY" &&
    return
  [[ $interruption ]] && return
  indented_text "${REPLY:-It timed out.}"
  refuse "Commits here must be signed, and git cannot sign one without a person:$LF$REPLY" \
    'Unlock the key for the whole run, or turn signing off here: git config commit.gpgSign false'
}
