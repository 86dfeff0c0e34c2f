/* An assertion fails inside a loop. */
/* exit: 134 */
#include <assert.h>

static volatile int steps;

int main(void)
{
    for (int i = 0; i < 2000; i++) {
        steps++; /* count: 1000 */
        assert(steps < 1000);
    }
    return 0; /* count: 0 */
}
