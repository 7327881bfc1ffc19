# What a person sees.

BOLD=1 DIM=2 RED=31 GREEN=32 YELLOW=33
ESCAPES=$'\033\\[[0-9;?]*[A-Za-z]|[\001-\010\013-\037\177]|\302[\200-\237]'
warned=()

# A closed terminal is no error. The subshell takes the SIGPIPE, and any text that bash would keep for its next write.
write() { # FD TEXT
  (printf %s "$2") 1>&"$1" 2>/dev/null
}

plain() { # TEXT
  REPLY=$1
  [[ $1 == *[!\ -~$LF]* ]] || return 0
  REPLY=$(printf '%s.\n' "$1" | sed -E "s/$ESCAPES//g")
  REPLY=${REPLY%.}
}

has_colour() { # FD
  [[ -t $1 && ! $NO_COLOR && $TERM != dumb ]]
}

say() { # TEXT [COLOUR] [FD]
  local fd=${3:-1} REPLY
  plain "$1"
  if [[ $2 ]] && has_colour "$fd"; then printf -v REPLY '\033[%sm%s\033[0m' "$2" "$REPLY"; fi
  write "$fd" "$REPLY$LF"
}

# Each warning is given once a run.
warn() { # TEXT
  has "$1" "${warned[@]}" && return
  warned+=("$1")
  say "Warning: $1" "$YELLOW" 2
}

duration() { # SECONDS
  if (($1 < 60)); then
    REPLY="$1s"
  elif (($1 < 3600)); then
    REPLY="$(($1 / 60))m $(($1 % 60))s"
  else
    REPLY="$(($1 / 3600))h $(($1 % 3600 / 60))m"
  fi
}

each_on_a_line() { # PREFIX LINE...
  local prefix=$1 line
  shift
  REPLY=''
  for line; do REPLY+=${REPLY:+$LF}$prefix$line; done
}

indented() { # LINE...
  (($# > 20)) && set -- "${@:1:20}" "and $(($# - 20)) more"
  each_on_a_line '    ' "$@"
}

indented_text() { # TEXT
  local indent='    '
  REPLY=$indent${1//$LF/$LF$indent}
}
