/* spot-write: libspot.so starts one beside each rank, and spot-run --check asks it about the node. */
#include "keeper/keeper.h"
#include "keeper/node_check.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "--check")) {
        node_check_print();
        return 0;
    }
    guint64 segment_id;
    if (argc != 3 || strcmp(argv[1], "--keep") != 0 ||
        !g_ascii_string_to_unsigned(argv[2], 10, 0, G_MAXINT, &segment_id, NULL)) {
        fputs("spot-write: libspot.so starts this program itself, as spot-write --keep SEGMENT\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    if (keeper_serve((int)segment_id, &error))
        return 0;
    fprintf(stderr, "spot-write: %s\n", error->message);
    return 1;
}
