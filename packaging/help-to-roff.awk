# Turns the text of one --help into roff, so that it fits a terminal of any width.

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  sub(/^ +/, "", text)
  sub(/ +$/, "", text)
  return "\\&" text
}

/^$/ { starts_paragraph = 1; next }

/^Usage: / { print ".B " escaped(substr($0, 8)); next }

starts_paragraph {
  starts_paragraph = 0
  heading = /^[A-Z][^.]*:$/ ? substr($0, 1, length($0) - 1) : ""
  if (heading != "") { print ".SS " escaped(heading); next }
  print ".PP"
}

# An option or a command, and then its help after two or more spaces, or on the next line.
heading != "" && heading != "Examples" && /^  [^ ]/ {
  entry = substr($0, 3)
  gap = match(entry "  ", /  /)
  if (match(entry, /^-(-[^ ]+|. \[ [^ ]+ \])( [^ a-z][^ ]*)?/)) gap = RLENGTH + 1
  name = substr(entry, 1, gap - 1)
  sub(/ \[ /, ", ", name)
  sub(/ \]/, "", name)
  print ".TP\n.B " escaped(name)
  if (substr(entry, gap) ~ /[^ ]/) print escaped(substr(entry, gap))
  next
}

# Examples, tables and lists of values keep their lines.
heading == "" && /^ / || heading == "Examples" || /^ +[a-z]+: / { print ".br" }

{ print escaped($0) }
