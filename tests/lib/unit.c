#include "tests/lib/unit.h"

#include <stdio.h>

int main(void)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return 1;
    CU_pSuite suite = CU_add_suite("unit", NULL, NULL);
    int number = 0;
    int failed = 0;
    for (const CU_TestInfo *info = unit_tests; info->pName; info++) {
        CU_run_test(suite, CU_add_test(suite, info->pName, info->pTestFunc));
        CU_pFailureRecord failure = CU_get_failure_list();
        printf("%s %d %s\n", failure ? "not ok" : "ok", ++number, info->pName);
        failed += failure != NULL;
        for (int shown = 0; failure && shown < 10; failure = failure->pNext, shown++)
            printf("# %s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);
        fflush(stdout);
    }
    printf("1..%d\n", number);
    CU_cleanup_registry();
    return failed != 0;
}
