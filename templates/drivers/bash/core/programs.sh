# Finding a program, and starting it as the user would have.

# What one launch adds to run_env.
extra_env=()

find_program() { # COMMAND
  local rest=$PATH: file
  [[ $1 == */* ]] && rest=:
  while [[ $rest ]]; do
    file=${rest%%:*}
    file=${file:+$file/}$1 rest=${rest#*:}
    [[ $file == /* || $file == ?:/* ]] || file=$PWD/${file#./}
    REPLY=$file
    [[ -f $file && -x $file ]] && return 0
  done
  return 1
}

is_shim() { # FILE
  [[ $WINDOWS && ($1 == *.[cC][mM][dD] || $1 == *.[bB][aA][tT]) ]]
}

# Replaces a subshell with a program, which gets none of the driver's variables or pipes.
exec_as_user() { # FILE ARGUMENT...
  export -n LC_ALL
  declare -x "${run_env[@]}" "${extra_env[@]}" 2>/dev/null
  # Bash 3.2 hands a program a copy of each descriptor that is closed in the same `exec`.
  exec 4>&- 6>&- 8>&- 9>&-
  exec "$@"
}
