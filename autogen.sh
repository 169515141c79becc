#!/bin/sh
# Generates the configure script in a git checkout. Usage: autogen.sh [--if-stale]
set -eu
cd "$(dirname "$0")"

# Holds `state` as the last run left it, and is empty after a run that did not finish.
record=build-aux/generated

state() {
    stat -c '%n %s %y' configure.ac m4/*.m4 Makefile.am ./*/*.mk ./*/*/*.mk ./*/*/*/*.mk \
        configure Makefile.in aclocal.m4 config.h.in 2>/dev/null || true
}

if [ "${1:-}" = --if-stale ]; then
    if [ -e $record ]; then
        [ "$(state)" != "$(cat $record)" ] || exit 0
    elif [ -x configure ] && [ ! -e .git ]; then
        exit 0 # A release brings its configure, and needs no Autotools.
    fi
fi

for need in autoreconf:autoconf automake:automake pkg-config:pkg-config; do
    if ! command -v "${need%:*}" >/dev/null; then
        echo "autogen.sh: ${need%:*} is missing; install the package ${need#*:}" >&2
        exit 1
    fi
done
mkdir -p build-aux
: >$record
# The Autotools would trust half-written files.
rm -rf autom4te.cache aclocal.m4 config.h.in
autoreconf --install --force
state >$record
