# Reading and writing files, and JSON.

# A file's bytes. A missing file is empty. Fails at a NUL, which no variable can hold.
read_bytes() { # FILE
  REPLY=''
  [[ ! -f $1 ]] || ! IFS= read -r -d '' REPLY <"$1"
}

# What a program printed, without its last line break.
read_output() { # FILE
  read_bytes "$1"
  [[ $REPLY != *"$LF" ]] || REPLY=${REPLY:0:${#REPLY}-1}
}

# Text with no byte order mark and LF line ends.
read_text() { # FILE
  read_bytes "$1"
  if [[ $REPLY == *"$CR$LF"* ]]; then
    # The dot keeps the last line break.
    REPLY=$(ignore_signals && printf '%s.\n' "$REPLY" | sed "s/$CR\$//")
    REPLY=${REPLY%.}
  fi
  [[ $REPLY != "$BOM"* ]] || REPLY=${REPLY:3}
}

# The lines of a short text file, but for the empty ones.
read_lines() { # FILE
  read_text "$1"
  split_lines "$REPLY"
}

# When a file was last written, in Unix seconds. Zero if it is not there.
modified_at() { # FILE
  REPLY=$(ignore_signals && exec date -r "$1" +%s 2>/dev/null) || REPLY=0
}

seconds_since_modified() { # FILE
  local modified
  modified_at "$1"
  modified=$REPLY
  now
  REPLY=$((REPLY > modified ? REPLY - modified : 0))
}

refuse_unwritten() { # FILE
  drop_unwritten_text
  refuse "Could not write $1." \
    'See that its folder is there and writable, and the disk not full. Then run the loop again.'
}

put() { # FILE TEXT
  printf %s "$2" 2>/dev/null >"$1" || refuse_unwritten "$1"
}

append() { # FILE TEXT
  printf %s "$2" 2>/dev/null >>"$1" || refuse_unwritten "$1"
}

# A last line with no end, such as a torn one, must not swallow this one.
append_line() { # FILE LINE
  local last=''
  [[ -s $1 ]] && last=$(ignore_signals && tail -c 1 -- "$1" | tr '\0' x)
  append "$1" "${last:+$LF}$2$LF"
}

remove() { # FILE...
  local file
  for file; do
    if [[ -e $file || -L $file ]]; then
      must rm -rf -- "$@"
      return
    fi
  done
}

make_folder_for() { # FILE
  [[ $1 != */* || -d ${1%/*} ]] || mkdir -p -- "${1%/*}"
}

copy_mode() { # FROM TO
  local bits
  bits=$(ls -ldL -- "$1") || return
  bits="u=${bits:1:3},g=${bits:4:3},o=${bits:7:3}"
  chmod "${bits//[-ST]/}" "$2"
}

# A crash or a full disk leaves the old content or the new, never a mix. KEEP_AS is a name for the old.
replace_file() { # FILE MODE_FROM KEEP_AS COMMAND_THAT_PRINTS...
  local file=$1 mode_from=$2 keep_as=$3 draft=$RUNS/$$.tmp
  shift 3
  [[ $file == /* ]] && draft=${file%/*}/$$.tmp
  [[ -d $file && ! $keep_as ]] && refuse "$file is a folder."
  must swap_in "$@"
}

# The steps of replace_file, whose variables it reads.
swap_in() { # COMMAND_THAT_PRINTS...
  "$@" >"$draft" &&
    { [[ ! -f $mode_from ]] || copy_mode "$mode_from" "$draft"; } &&
    make_folder_for "$file" &&
    { [[ ! $keep_as || (! -e $file && ! -L $file) ]] || mv -f -- "$file" "$keep_as"; } &&
    mv -f -- "$draft" "$file" && return
  rm -f -- "$draft"
  return 1
}

# Makes the folder for logs, which keeps itself out of git.
make_runs_folder() {
  [[ -e $RUNS/.gitignore ]] && return
  must mkdir -p "$RUNS"
  # Prettier does not read a nested .gitignore.
  put "$RUNS/.prettierrc" "{ \"requirePragma\": true }$LF"
  put "$RUNS/.gitignore" "*$LF"
}

# Gives a file a second name, where the file system allows it. Only logs are kept this way.
link() { # FILE SECOND_NAME
  ln -f -- "$1" "$2" 2>/dev/null || true
}

# jq is slow to start, so the driver writes its own JSON.
json_string() { # TEXT
  local before escape
  REPLY=${1//\\/\\\\}
  REPLY=${REPLY//\"/\\\"}
  REPLY=${REPLY//$LF/\\n}
  REPLY=${REPLY//$TAB/\\t}
  while [[ $REPLY == *[[:cntrl:]]* ]]; do
    before=${REPLY%%[[:cntrl:]]*}
    printf -v escape '\\u%04x' "'${REPLY:${#before}:1}"
    REPLY=$before$escape${REPLY:${#before}+1}
  done
  REPLY=\"$REPLY\"
}

json_list() { # TEXT...
  local text list=''
  for text; do
    json_string "$text"
    list+=${list:+,}$REPLY
  done
  REPLY="[$list]"
}

# Nothing, for an empty list.
json_list_unless_empty() { # TEXT...
  REPLY=''
  (($# == 0)) || json_list "$@"
}

# A field is name=text or name:=json. One with no value is left out.
json_object() { # FIELD...
  local field name object=''
  for field; do
    name=${field%%=*} REPLY=${field#*=}
    [[ $REPLY ]] || continue
    [[ $name == *: ]] || json_string "$REPLY"
    object+="${object:+,}\"${name%:}\":$REPLY"
  done
  REPLY="{$object}"
}

# A jq program answers with an object, whose fields become shell variables. Every value is quoted by @sh.
JQ_ANSWER='
  def assignments:
    to_entries | map("\(.key)=" + (.value | if type == "array" then "(\(@sh))" else . // "" | tostring | @sh end))
    | join("\n");
  def answer: "\n" + assignments;
  def refuse($cause; $remedy): error([$cause, $remedy]);
  def refusal:
    "refuse " + (arrays // ["jq failed: \(.)", "Fix that, then run the loop again."] | @sh);
  # In jq 1.6 a bare try also catches what is raised further down the pipeline.
  def or_null(attempt): [try attempt catch null][0];
  def document: [inputs] | if length == 1 then .[0] else error("it holds \(length) documents") end;
  def whole: [. + 0.5 | floor, 999999999999999] | min;
  def micros: . * 1e6 | whole;
'

take_answer() { # ANSWER
  local answer=$1
  # jq for Windows ends each line with CRLF, as the empty first line shows.
  [[ $answer == "$CR"* ]] && answer=$(printf '%s\n' "$answer" | sed "s/$CR\$//")
  eval "$answer"
}

ask_jq() { # DEFINITIONS PROGRAM OPTION...
  local answer program="$JQ_ANSWER $1 try ($2 | answer) catch refusal"
  shift 2
  answer=$(ignore_signals && exec jq -nr "$@" "$program") || refuse 'jq failed.'
  take_answer "$answer"
}
