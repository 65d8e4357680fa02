#compdef lathe
# `lathe complete` takes the words up to the cursor, and prints what the last may become.
local -a offers
offers=(${(f)"$(${~words[1]} complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (($#offers)); then
    offers=("${(@)offers/$'\t'/:}")
    _describe lathe offers
else
    _files
fi
