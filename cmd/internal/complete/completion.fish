# Completion of palabre for fish. In config.fish: palabre completion fish | source
function __palabre_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r -- '^~' $HOME $words[1])
    set -l candidates ($program __complete -- $words[2..] "$current" 2>/dev/null)
    if test "$candidates" = :files
        # A command without completions of its own gets paths, also after --flag=.
        complete --do-complete "__palabre_paths $current"
    else
        string join \n -- $candidates
    end
end

complete --command palabre --erase
complete --command palabre --no-files --arguments '(__palabre_complete)'
