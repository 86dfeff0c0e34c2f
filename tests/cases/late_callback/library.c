static void (*callback)(void);

void call_at_unload(void (*function)(void))
{
    callback = function; /* count: 1 */
}

__attribute__((destructor)) static void unload(void)
{
    callback(); /* count: 1 */
    callback();
}
