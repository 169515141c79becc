# Reads the arguments BUILD CASE... into $files, and moves to an empty folder.
mapfile -t files < <([ $# -lt 2 ] || realpath "${@:2}")
# shellcheck source=bench/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../../common.bash"
set +e +o pipefail # a search that finds no issue is a result
export files SOURCE=${tests%/*} PROGRAMS=$tests/programs LIBSPOT=$build/lib/libspot.so PATH=$build/bin:$PATH
# shellcheck source=tests/lib/advice.bash
source "$tests/lib/advice.bash"
