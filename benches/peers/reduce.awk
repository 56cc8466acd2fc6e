# Appending "" makes words such as "nan" compare as text.
$1 "" != word { if (NR > 1) print word "\t" count; word = $1 ""; count = 0 }
{ count += $2 }
END { if (NR > 0) print word "\t" count }
