# `lathe complete` takes the words up to the cursor, and prints what the last may become.
function __lathe_offers
    set -l last (commandline --cut-at-cursor --current-token)
    lathe complete (commandline --cut-at-cursor --tokenize --current-process)[2..] "$last"
end
complete -c lathe -n '__lathe_offers | string length -q' -f -a '(__lathe_offers)'
