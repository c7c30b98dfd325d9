# shellcheck shell=bash
# Completion for bash, and for zsh after `autoload bashcompinit; bashcompinit`.
# Commands and options are read from --help, so they cannot fall out of step.

# The refusal of a name that cannot exist lists the known ones, the user's own among them.
_clusterdetect_names() {
  "$1" "$2" '?' 2>&1 | sed -n 's/.*there are //p' | tr -d , | tr '[:upper:]' '[:lower:]'
}

_clusterdetect_complete() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local commands command="" word words=""
  commands=$("$1" --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z][a-z]*\) .*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -- ]] && return
    [[ -z $command && $'\n'$commands$'\n' == *$'\n'$word$'\n'* ]] && command=$word
  done
  case $previous in
    explain | --require | --with) words=$(_clusterdetect_names "$1" --with) ;;
    --profile) words=$(_clusterdetect_names "$1" --profile) ;;
    --only | --skip)
      words=$("$1" "${command/cluster/doctor}" --list 2>/dev/null | cut -d' ' -f1)
      ;;
    --root | --replay | --build-dir | --config | --output | --junit | --timeout) ;;
    *)
      if [[ $current == -* ]]; then
        words=$("$1" ${command:+"$command"} --help | sed '/^Example/,$d' | grep -o -e '--[a-z][a-z-]*')
      elif [[ -z $command ]]; then
        words=$commands
      fi
      ;;
  esac
  # shellcheck disable=SC2207 # zsh has no mapfile, and these words hold no blanks
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}

complete -o default -F _clusterdetect_complete detect
