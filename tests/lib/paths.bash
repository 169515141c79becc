# What the tests of call paths, waits and triggers share.

build_namesakes() {
    gcc -O1 -fPIC -shared -nostdlib -o libnamesakes.so "$PROGRAMS/paths/namesakes.c"
    gcc -O1 -fPIC -DPROGRAM -o namesakes "$PROGRAMS/paths/namesakes.c" -L. -lnamesakes -Wl,-rpath,"$PWD"
}
