#compdef palabre
# Completion of palabre for zsh. In ~/.zshrc, after compinit: eval "$(palabre completion zsh)"
_palabre() {
    local line value
    local -a whole unfinished
    for line in ${(f)"$(${${(Q)words[1]}/#\~/$HOME} __complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"}; do
        if [[ $line == :files ]]; then
            compset -P '--[^=]#='
            _files
            return
        fi
        value=${line%%$'\t'*}
        line=${value//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}
        if [[ $value == *= ]]; then unfinished+=($line); else whole+=($line); fi
    done
    _describe palabre whole -- unfinished -S ''
}

if [[ $funcstack[1] == _palabre ]]; then
    _palabre "$@"
else
    compdef _palabre palabre
fi
