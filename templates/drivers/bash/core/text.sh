# Putting times, lists and other people's output into words, and sifting lists of lines.

LF=$'\n'
CR=$'\r'
TAB=$'\t'
BOM=$'\xef\xbb\xbf'
# It stands between texts that travel as one.
SEPARATOR=$'\037'
ESCAPES=$'\033\\[[0-9;?]*[A-Za-z]|[^[:print:]\t\200-\377]|\302[\200-\237]'

JQ_TEXT='
  def shorten($width): if length > $width then .[:$width - 3] + "..." else . end;
  def shorten: shorten(200);
  def one_line: split("\n") | join(" ");
  def filled_lines: split("\n") | map(select(test("\\S")));
  def plain: [splits("\\e\\[[0-9;?]*[A-Za-z]|[\\x{0}-\\x{8}\\x{b}-\\x{1f}\\x{7f}-\\x{9f}]")] | add;
'

has() { # ITEM LIST...
  local wanted=$1 item
  shift
  for item; do [[ $item == "$wanted" ]] && return 0; done
  return 1
}

plain() { # TEXT
  REPLY=$1
  [[ $1 == *[!\ -~$LF]* ]] || return 0
  REPLY=$(ignore_signals && printf '%s.\n' "$1" | sed -E "s/$ESCAPES//g")
  REPLY=${REPLY%.}
}

trim() { # TEXT
  local pattern='[^[:space:]](.*[^[:space:]])?'
  REPLY=''
  [[ $1 =~ $pattern ]] && REPLY=${BASH_REMATCH[0]}
}

# Empty items are left out.
join_with() { # BETWEEN ITEM...
  local between=$1 item
  shift
  REPLY=''
  for item; do [[ $item ]] && REPLY+=${REPLY:+$between}$item; done
  return 0
}

prefixed() { # PREFIX LINE...
  local prefix=$1 line
  shift
  REPLY=''
  for line; do REPLY+=${REPLY:+$LF}$prefix$line; done
}

indented() { # LINE...
  prefixed '    ' "$@"
}

indented_at_most() { # COUNT LINE...
  local most=$1
  shift
  (($# > most)) && set -- "${@:1:most}" "and $(($# - most)) more"
  indented "$@"
}

indented_text() { # TEXT
  local indent='    '
  REPLY=$indent${1//$LF/$LF$indent}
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

timestamp() {
  must date -u +%Y-%m-%dT%H:%M:%SZ
}

# For a short list. Empty lines are left out.
split_lines() { # LINES
  local IFS=$LF
  set -o noglob
  # shellcheck disable=SC2206 # Splitting is the point.
  found=($1)
  set +o noglob
}

last_ten_lines() { # LINES
  split_lines "$1"
  ((${#found[@]} <= 10)) || found=("${found[@]:${#found[@]}-10}")
}

# Gives what a command makes of its input. That is also in $scratch/filtered.
run_filter() { # COMMAND...
  (ignore_signals && exec "$@") >"$scratch/filtered" || refuse "$1 failed."
  read_output "$scratch/filtered"
}

# An empty list starts no process.
filter() { # LINES COMMAND...
  REPLY=''
  [[ $1 ]] || return 0
  put "$scratch/in" "$1$LF"
  shift
  run_filter "$@" <"$scratch/in"
}

# The awk program reads fields between tabs. It has the other lines in other[NUMBER], and as the keys of is_other.
filter_against() { # OTHER_LINES LINES PROGRAM
  local read_others='FILENAME == ARGV[1] { other[FNR] = $0; is_other[$0] = 1; next }'
  put "$scratch/others" "$1$LF"
  filter "$2" awk -F "$TAB" "$read_others $3" "$scratch/others" -
}

lines_in() { # OTHER_LINES LINES
  REPLY=''
  [[ ! $1 ]] || filter_against "$1" "$2" '$0 in is_other'
}

lines_not_in() { # OTHER_LINES LINES
  if [[ ! $1 ]]; then
    REPLY=$2
  elif [[ $1 == "$2" ]]; then
    REPLY=''
  else
    filter_against "$1" "$2" '!($0 in is_other)'
  fi
}

count_lines() { # LINES
  filter "$1" awk 'END { print NR }'
  REPLY=${REPLY:-0}
}
