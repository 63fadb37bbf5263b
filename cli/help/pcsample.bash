# shellcheck shell=bash
# Bash completion for pcsample. Verbs, options and choices are read from the program's --help.

# _pcsample_entry OPTION: the part of $help's line for that option that follows its names.
_pcsample_entry() {
  local line names='^ +(-[^ ,]+(, *-[^ ,]+)*)(.*)'
  while IFS= read -r line; do
    [[ $line =~ $names && ,${BASH_REMATCH[1]// /}, == *,"$1",* ]] || continue
    printf '%s' "${BASH_REMATCH[3]}"
    return
  done <<<"$help"
}

# _pcsample_value OPTION: what it takes, such as FILE or {csv,json}; nothing for a flag.
_pcsample_value() {
  local value='^ :?([^ ]+)'
  [[ $(_pcsample_entry "$1") =~ $value ]] && printf '%s' "${BASH_REMATCH[1]}"
}

# _pcsample_offer ARGUMENT...: adds what compgen makes of the word at the cursor.
_pcsample_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

# Sets $start to the position of the profiled program's name, if that is not past the cursor.
_pcsample_find_program() {
  local i
  for ((i = first; i <= COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} == -- && $i -lt $COMP_CWORD ]]; then
      start=$((i + 1))
      return
    elif [[ ${COMP_WORDS[i]} == [=:] ]]; then # where bash splits a word
      ((i++))
    elif [[ ${COMP_WORDS[i]} != -* ]]; then
      start=$i
      return
    elif [[ $(_pcsample_value "${COMP_WORDS[i]}") && ${COMP_WORDS[i + 1]-} != = ]]; then
      ((i++))
    fi
  done
}

_pcsample() {
  local program=${1/#\~\//$HOME/} word=$2 option=$3 help verbs first=1 start=0 value
  COMPREPLY=()
  help=$("$program" --help 2>/dev/null) || return
  verbs=$(sed -nE '/^(Usage|Options|OPTIONS):/q; s/^ +pcsample \[?([a-z]+).*/\1/p' <<<"$help")
  if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$verbs"; then
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
    first=2
  fi
  [[ $help == *'[--] PROGRAM'* ]] && _pcsample_find_program

  if ((start == COMP_CWORD)); then
    ((COMP_CWORD == 1)) && _pcsample_offer -W "$verbs"
    # With nothing typed, every command on the PATH would bury the verbs.
    [[ $word && $word != */* ]] && _pcsample_offer -c
    return 0
  elif ((start > 0)); then
    declare -F _command_offset >/dev/null && _command_offset "$start"
    return 0
  fi

  [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word == = ]] && word=
  value=$(_pcsample_value "$option")
  case $value in
    '')
      [[ $word == -* ]] || return 0
      _pcsample_offer -W "$(sed -nE 's/^ {1,12}(-., *)?(--[a-z0-9-]+).*/\2/p' <<<"$help")"
      ;;
    \{*) _pcsample_offer -W "${value//[\{\},]/ }" ;;
    FILE*) ;;
    DIR*) compopt +o default -o dirnames 2>/dev/null ;;
    *) compopt +o default 2>/dev/null ;;
  esac
  return 0
}

complete -o default -F _pcsample pcsample
