#!/bin/sh
# Prints C that holds each FILE as a string, named as the file with _ for its dot. Usage: embed.sh FILE...
set -e
for file; do
    test -r "$file"
    echo "const unsigned char $(basename "$file" | tr . _)[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "0};"
done
