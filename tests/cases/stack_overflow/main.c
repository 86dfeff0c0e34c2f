/* The stack runs out, so nothing can be saved from that stack. */
/* exit: 139 */
/* off-by-one: flags cc instructions */
static volatile int steps, forever = 1;

__attribute__((noinline)) static int descend(volatile char *above)
{
    volatile char room[4000];
    room[0] = *above;
    return forever ? descend(room) + room[0] : 0;
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        steps++; /* count: 1000 */
    return descend("");
}
