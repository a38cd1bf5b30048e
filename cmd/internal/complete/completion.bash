# Completion of palabre for bash. In ~/.bashrc: eval "$(palabre completion bash)"
_palabre() {
    # Bash cuts words at = and :, so put them together again.
    local words=() word glue='' i
    for ((i = 1; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ ${#words[@]} -gt 0 && ($word == [=:] || -n $glue) ]]; then
            words[${#words[@]}-1]+=$word
        else
            words+=("$word")
        fi
        glue=''
        [[ $word == [=:] ]] && glue=1
    done

    # $2 is the part of the last word that bash will replace.
    local last=${words[${#words[@]}-1]} value files=''
    local settled=${last%"$2"}
    COMPREPLY=()
    while IFS=$'\t' read -r value _; do
        if [[ $value == :files ]]; then
            files=1
        else
            COMPREPLY+=("${value#"$settled"}")
        fi
    done < <("${1/#\~/$HOME}" __complete -- "${words[@]}" 2>/dev/null)

    # The bash 3 of macOS has no compopt.
    [[ -n $files ]] || compopt +o default 2>/dev/null
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}
complete -o default -F _palabre palabre
