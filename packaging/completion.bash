# `lathe complete` takes the words up to the cursor, and prints what the last may become.
# Where it prints nothing, the shell offers files.
_lathe() {
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
}
complete -o default -F _lathe lathe
