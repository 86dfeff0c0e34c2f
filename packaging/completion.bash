# Bash completion for linecost. Commands, options and formats are read from its help.

_linecost_commands() {
    "$1" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# _linecost_values LINECOST COMMAND OPTION
_linecost_values() {
    case $2,$3 in
    diff,-f | diff,--format | trend,-f | trend,--format | report,-f | report,--format)
        "$1" "$2" --help | tr '\n' ' ' | sed 's/.*Formats: \([^.]*\)\..*/\1/; s/,//g'
        ;;
    *,-f | *,--format) _linecost_values "$1" report -f ;;
    *,-s | *,--sort) echo cost total runs per-run instructions wait ;;
    system,--by) echo thread function line ;;
    *,--by) echo line function thread process library tree ;;
    *,--count) echo lines instructions every-block ;;
    *,--metric) echo instructions runs time ;;
    esac
}

# With no match, bash offers file names.
_linecost() {
    local linecost=${1/#\~/$HOME} current=$2 option=$3 command=report commands words

    commands=$(_linecost_commands "$linecost")
    if ((COMP_CWORD > 1)) && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands"; then
        command=${COMP_WORDS[1]}
    fi
    # Bash parts --format=js into three words.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    words=$(_linecost_values "$linecost" "$command" "$option")
    if [[ $current == -* ]]; then
        words=$("$linecost" "$command" --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
        ((COMP_CWORD > 1)) || words+=' --version'
    elif ((COMP_CWORD == 1)); then
        words=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _linecost linecost
