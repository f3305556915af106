#!/usr/bin/env bash
# man-page.sh PROGRAM SUMMARY prints the man page, which is the help of the program and of each of its commands.
set -euo pipefail
program=$1

to_roff() { awk -f "$(dirname "${BASH_SOURCE[0]}")/help-to-roff.awk"; }

printf '.TH VOXFLOW 1 "" "%s"\n.nh\n.ad l\n' "$("$program" --version)"
printf '.SH NAME\nvoxflow \\- %s\n.SH DESCRIPTION\n' "$2"
"$program" --help | to_roff
for command in $("$program" --help | awk '/^  [a-z]/ { print $1 }'); do
  printf '.SH "VOXFLOW %s"\n' "${command^^}"
  "$program" "$command" --help | to_roff
done
