# Every way out of the loop is an ending: why, in a word and in a sentence, and what to do next.

# The function that is told of an ending. It stands in for the nearest `catch`.
on_ending=print_error
MEND='Mend that, then run the loop again.'

end_with() { # REASON MESSAGE NEXT [EXIT_CODE]
  "$on_ending" "$1" "$2" "$3" "${4:-1}"
  exit "${4:-1}"
}

refuse() { # CAUSE REMEDY
  end_with error "$1" "$2"
}

# For a tool that failed. If a signal has come, that is the likely cause.
fail() { # CAUSE
  stop_if_signalled
  refuse "$1" "$MEND"
}

# Runs a command that has to succeed, where a signal cannot stop it halfway. Gives its output.
must() { # COMMAND...
  REPLY=$(ignore_signals && "$@" 2>&1) || fail "${REPLY#"$0: line "*: }"
}
