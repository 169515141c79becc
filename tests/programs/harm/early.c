/* Preloaded after libspot.so, it starts first, and leaves the process so that the keeper needs a go-between
 * that stays. */
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t child;

__attribute__((constructor)) static void start(void)
{
    const char *wanted = getenv("EARLY");
    if (wanted && strcmp(wanted, "subreaper") == 0)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    else if ((child = fork()) == 0)
        _exit(0);
}

/* The scene calls it, if it is there. */
void reap_early_child(void)
{
    if (child > 0)
        waitpid(child, NULL, 0);
}
