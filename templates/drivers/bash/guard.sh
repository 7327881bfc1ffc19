# The guard on control files: a snapshot before the agent runs, and putting back what it changed.

# A snapshot is a list of "HASH FILE". A variable cannot hold every file's bytes, so git's object store does.
# `guarded` is the last that was read, and `saved` is what the snapshot folder holds, once this run has written it.
guarded=() saved=()
# The files that were put back in this iteration, and what the agent left of its own story.
restored=() claimed_status='' has_new_notes=''

list_guarded() { # ROOT FILE
  local path=$1/$2 inner
  kind_of "$2"
  [[ $REPLY == runtime && $2 != "$PROGRESS" ]] && return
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
  git hash-object ${2:+"$2"} --no-filters -- "${paths[@]}"
  for file in "${found[@]}"; do
    read -r hash
    guarded+=("$hash $file")
  done <"$scratch/out"
}

hash_in() { # FILE ENTRY...
  local entry
  for entry in "${@:2}"; do [[ ${entry#* } == "$1" ]] && REPLY=${entry%% *} && return 0; done
  return 1
}

# The files of the first COUNT entries that the other entries lack, or have with other content.
files_unlike() { # COUNT ENTRY...
  local entry others
  printf -v others '//%s//' "${@:$1+2}"
  found=()
  (($1)) || return 0
  for entry in "${@:2:$1}"; do [[ $others == *"//$entry//"* ]] || found+=("${entry#* }"); done
}

saved_snapshot() {
  if ((${#saved[@]})); then guarded=("${saved[@]}"); else read_guarded "$state_folder/snapshot" -w; fi
}

copy_into() { # FOLDER FILE...
  local file
  for file in "${@:2}"; do make_folder_for "$1/$file" && cp -- "$file" "$1/$file" || return; done
}

take_snapshot() {
  local folder=$state_folder/snapshot before=("${saved[@]}") file stale=()
  read_guarded . -w
  saved=()
  ((${#before[@]})) || stale=("$folder")
  files_unlike ${#before[@]} "${before[@]}" "${guarded[@]}"
  for file in "${found[@]}"; do stale+=("$folder/$file"); done
  files_unlike ${#guarded[@]} "${guarded[@]}" "${before[@]}"
  for file in "${found[@]}"; do stale+=("$folder/$file"); done
  remove "${stale[@]}"
  ((${#found[@]} == 0)) || must copy_into "$folder" "${found[@]}"
  saved=("${guarded[@]}")
}

# Control files that were changed, deleted or added since the snapshot.
changed_since() { # ENTRY...
  local file differing files=()
  read_guarded .
  files_unlike $# "$@" "${guarded[@]}"
  differing=("${found[@]}")
  files_unlike ${#guarded[@]} "${guarded[@]}" "$@"
  for file in "${differing[@]}" "${found[@]}"; do
    [[ $file == "$PROGRESS" ]] || has "$file" "${files[@]}" || files+=("$file")
  done
  sort_unique "${files[@]}"
}

name_beside_log() { # FILE LOG
  local name=${1#.ralph/}
  REPLY=${2%.log}.${name//\//_}.displaced
  while [[ -e $REPLY ]]; do REPLY+=+; done
}

# Compares prd.json with the backlog plus the one thing an agent may change: its own story's status and notes.
with_claim() { # ID HASH_BEFORE
  git cat-file blob "$2"
  find_odd_line
  ask_jq "$JQ_VIEW $JQ_SERIALIZE" '
    (if $odd_line == "" then or_null(document) else null end) as $written
    | $before[0] | index_of($id) as $index | .userStories[$index] as $story
    | ([first($written | objects | .userStories | arrays[] | objects | select(.id == $id))][0]) as $claim
    | ($story + ([$claim | ({status} | select(.status | IN($statuses | split(" ")[]))),
        ({notes} | select(.notes | type == "string"))] | add)) as $claimed
    | .userStories[$index] = $claimed | (. == $written) as $is_honest
    | view + {$is_honest, claimed_status: $claimed.status, has_new_notes: ($claimed.notes != $story.notes),
        prd_text: (if $is_honest or $claimed == $story then "" else serialize end)}' \
    --argjson table "$TABLE" --arg statuses "${STATUSES[*]}" --arg id "$1" --arg odd_line "$REPLY" \
    --slurpfile before "$scratch/out" <"$PRD"
}

restore_blob() { # FILE HASH KEEP_AS
  local mode_from=$state_folder/snapshot/$1
  [[ -f $mode_from ]] || mode_from=$1
  git cat-file blob "$2"
  replace_file "$1" "$mode_from" "$3" cat "$scratch/out"
}

# Puts back every control file that differs from the snapshot, but for the claim on OWN_ID. Adds them to `restored`.
put_back() { # LOG OWN_ID ENTRY...
  local log=$1 own_id=$2 file changed names='' keep_as is_honest=''
  shift 2
  make_runs_folder
  [[ -e $JOURNAL ]] || link "$state_folder/journal" "$JOURNAL"
  [[ -e $log ]] || link "$state_folder/log" "$log"
  remove "$COMPLETE"

  changed_since "$@"
  changed=("${found[@]}") prd_text=''
  if [[ $own_id && -f $PRD ]] && has "$PRD" "${changed[@]}" && hash_in "$PRD" "$@"; then
    with_claim "$own_id" "$REPLY"
    [[ $is_honest ]] && hash_in "$PRD" "${guarded[@]}" && trusted_hash=$REPLY
  fi
  for file in "${changed[@]}"; do
    [[ $file == "$PRD" && $is_honest ]] && continue
    name_beside_log "$file" "$log"
    keep_as=$REPLY
    if hash_in "$file" "$@"; then
      restore_blob "$file" "$REPLY" "$keep_as"
    elif [[ -e $file ]]; then
      must mv -- "$file" "$keep_as"
    fi
    names+=${names:+, }$file
    has "$file" "${restored[@]}" || restored+=("$file")
  done
  [[ ! -s $PROGRESS ]] && hash_in "$PROGRESS" "$@" && restore_blob "$PROGRESS" "$REPLY" ''
  save_prd
  [[ ! $names ]] || warn "Put back $names. What was displaced is beside $log."
}
