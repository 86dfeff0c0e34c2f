/* A library's destructor calls back into the program, whose own destructors have run by then. */
void call_at_unload(void (*function)(void));
static volatile int calls;

static void farewell(void)
{
    calls++; /* count: 3 */
}

int main(void)
{
    farewell();
    call_at_unload(farewell);
    return 0;
}
