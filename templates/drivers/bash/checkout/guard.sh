# The guard on control files: a snapshot before the agent runs, and putting back what it changed.

# A snapshot is a list of "HASH FILE". A variable cannot hold every file's bytes, so git's object store does.
# `guarded` is the last that was read, and `saved_snapshot` is what the snapshot folder holds, once this run wrote it.
guarded=() saved_snapshot=()
# What the agent left of its own story.
claimed_status='' has_new_notes=''

list_guarded() { # ROOT FILE
  local path=$1/$2 inner
  [[ $2 != "$PROGRESS" ]] && is_runtime_file "$2" && return
  # A link, such as rules.md to AGENTS.md, leads to work. These two are guarded wherever they lead.
  [[ -L $path && $2 != "$PRD" && $2 != "$PROMPT" ]] && return
  if [[ -f $path ]]; then
    found+=("$2")
  elif [[ -d $path ]]; then
    for inner in "$path"/*; do list_guarded "$1" "$2/${inner##*/}"; done
  fi
}

# The control files and progress.txt under ROOT. With -w, their content is kept.
read_guarded() { # ROOT [-w]
  local file hash paths=()
  guarded=() found=()
  list_guarded "$1" .ralph
  list_guarded "$1" "$PRD"
  ((${#found[@]})) || return 0
  for file in "${found[@]}"; do paths+=("$1/$file"); done
  git_to_file hash-object ${2:+"$2"} --no-filters -- "${paths[@]}"
  for file in "${found[@]}"; do
    read -r hash
    guarded+=("$hash $file")
  done <"$scratch/out"
}

# Fails, and gives nothing, if the snapshot lacks the file.
hash_in() { # FILE SNAPSHOT...
  local entry
  REPLY=''
  for entry in "${@:2}"; do [[ ${entry#* } == "$1" ]] && REPLY=${entry%% *} && return 0; done
  return 1
}

# The files of the first snapshot, which has COUNT entries, that the second lacks or has with other content.
files_unlike() { # COUNT SNAPSHOT... SNAPSHOT...
  local count=$1 entry others
  shift
  printf -v others '//%s//' "${@:count+1}"
  found=()
  ((count)) || return 0
  for entry in "${@:1:count}"; do [[ $others == *"//$entry//"* ]] || found+=("${entry#* }"); done
}

# The snapshot on disk, which outlasts a crash.
read_snapshot() {
  if ((${#saved_snapshot[@]})); then guarded=("${saved_snapshot[@]}"); else read_guarded "$state_folder/snapshot" -w; fi
}

copy_into() { # FOLDER FILE...
  local file
  for file in "${@:2}"; do make_folder_for "$1/$file" && cp -- "$file" "$1/$file" || return; done
}

write_snapshot() {
  local folder=$state_folder/snapshot
  read_guarded . -w
  saved_snapshot=()
  remove "$folder"
  must copy_into "$folder" "${guarded[@]#* }"
  saved_snapshot=("${guarded[@]}")
}

# Git may check a file out again with other line ends.
is_same_text() { # FILE HASH
  git_to_file cat-file blob "$2"
  run_filter sed "s/$CR\$//" "$scratch/out"
  (ignore_signals && sed "s/$CR\$//" <"$1" | cmp -s - "$scratch/filtered")
}

# The files, of this snapshot or of `guarded`, whose bytes the two do not share.
files_differing() { # SNAPSHOT...
  local file files
  files_unlike $# "$@" "${guarded[@]}"
  files=("${found[@]}")
  files_unlike ${#guarded[@]} "${guarded[@]}" "$@"
  for file in "${found[@]}"; do has "$file" "${files[@]}" || files+=("$file"); done
  found=()
  for file in "${files[@]}"; do [[ $file == "$PROGRESS" ]] || insert_in_order "$file"; done
}

# Adds an item to `found`, which is sorted.
insert_in_order() { # ITEM
  local place=${#found[@]}
  while ((place > 0)) && [[ ${found[place - 1]} > $1 ]]; do
    found[place]=${found[place - 1]}
    place=$((place - 1))
  done
  found[place]=$1
}

# Control files that `guarded` has changed, deleted or added since the snapshot, but for the one that is EXCUSED.
changed_since() { # EXCUSED SNAPSHOT...
  local excused=$1 file files=()
  shift
  files_differing "$@"
  for file in "${found[@]}"; do
    [[ $file == "$excused" ]] && continue
    hash_in "$file" "${guarded[@]}" && hash_in "$file" "$@" && is_same_text "$file" "$REPLY" && continue
    files+=("$file")
  done
  found=("${files[@]}")
}

name_beside_log() { # FILE LOG
  local name=${1#.ralph/}
  REPLY=${2%.log}.${name//\//_}.displaced
  while [[ -e $REPLY ]]; do REPLY+=+; done
}

# Makes the view that of the backlog with the one thing an agent may change: its own story's status and notes.
# Fails if prd.json holds more than that. If there is a claim to keep, it is then in story_to_save.
take_claim() { # ID HASH_BEFORE
  local is_honest bytes keeps_numbers=false
  git_to_file cat-file blob "$2"
  read_bytes "$PRD"
  bytes=$REPLY
  keeps_long_numbers "$scratch/out" "$bytes" && keeps_numbers=true
  find_odd_line
  ask_jq "$JQ_TEXT $JQ_VIEW" '
    (if $odd_line == "" then or_null(document) else null end) as $written
    | $before[0] | index_of($id) as $index | .userStories[$index] as $story
    | ([first($written | objects | .userStories | arrays[] | objects | select(.id == $id))][0]) as $claim
    | ($story + ([$claim | ({status} | select(.status | IN($statuses | split(" ")[]))),
        ({notes} | select(.notes | type == "string"))] | add)) as $claimed
    | .userStories[$index] = $claimed | (. == $written and $keeps_numbers) as $is_honest
    | view + {$is_honest, claimed_status: $claimed.status, has_new_notes: ($claimed.notes != $story.notes),
        story_to_save: (if $is_honest or $claimed == $story then "" else $claimed | to_save end)}' \
    --argjson table "$TABLE" --arg statuses "${STATUSES[*]}" --arg id "$1" --arg odd_line "$REPLY" \
    --argjson keeps_numbers "$keeps_numbers" --slurpfile before "$scratch/out" <"$PRD"
  [[ $is_honest ]] && known_bytes=$bytes
}

restore_blob() { # FILE HASH KEEP_AS
  local mode_from=$state_folder/snapshot/$1
  [[ -f $mode_from ]] || mode_from=$1
  git_to_file cat-file blob "$2"
  replace_file "$1" "$mode_from" "$3" cat "$scratch/out"
}

distinct_lines() { # TEXT
  filter "$1" awk '/[^ \t\r]/ && !seen[$0]++'
}

# Git ignores progress.txt, so what it loses is gone. If half of it went, it was wiped, and not just tidied.
keep_progress() { # HASH_BEFORE LOG
  local before after old_lines new_lines lost_count
  git_to_file cat-file blob "$1"
  read_bytes "$scratch/out"
  before=$REPLY
  hash_in "$PROGRESS" "${guarded[@]}" && read_bytes "$PROGRESS"
  after=$REPLY
  [[ $after == "$before"* ]] && return

  distinct_lines "$before"
  old_lines=$REPLY
  distinct_lines "$after"
  new_lines=$REPLY
  lines_not_in "$new_lines" "$old_lines"
  count_lines "$REPLY"
  lost_count=$REPLY
  ((lost_count)) || return 0
  count_lines "$old_lines"
  if ((lost_count * 2 < REPLY)); then
    name_beside_log "$PROGRESS" "$2"
    put "$REPLY" "$before"
  else
    lines_not_in "$old_lines" "$new_lines"
    replace_file "$PROGRESS" '' '' printf '%s\n' "${before%"$LF"}" ${REPLY:+"$REPLY"}
  fi
}

# Puts back every control file that differs from the snapshot, but for the claim on the story ID. Gives their paths.
put_back() { # LOG ID SNAPSHOT...
  local log=$1 id=$2 file files keep_as excused=''
  shift 2
  make_runs_folder
  [[ -e $JOURNAL ]] || link "$state_folder/journal" "$JOURNAL"
  [[ -e $log ]] || link "$state_folder/log" "$log"
  remove "$COMPLETE"

  read_guarded .
  story_to_save=''
  if [[ $id && -f $PRD ]] && hash_in "$PRD" "$@" && ! has "$REPLY $PRD" "${guarded[@]}"; then
    take_claim "$id" "$REPLY" && excused=$PRD
  fi
  changed_since "$excused" "$@"
  files=("${found[@]}")
  for file in "${files[@]}"; do
    name_beside_log "$file" "$log"
    keep_as=$REPLY
    if hash_in "$file" "$@"; then
      restore_blob "$file" "$REPLY" "$keep_as"
    elif [[ -e $file ]]; then
      must mv -- "$file" "$keep_as"
    fi
  done
  save_backlog
  if hash_in "$PROGRESS" "$@" && ! has "$REPLY $PROGRESS" "${guarded[@]}"; then keep_progress "$REPLY" "$log"; fi
  join_with ', ' "${files[@]}"
  [[ $REPLY ]] && warn "Put back $REPLY. What was displaced is beside $log."
  found=("${files[@]}")
}
