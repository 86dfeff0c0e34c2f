/* Link-time optimisation inlines one file into another. */
unsigned long mix(unsigned long x);
static volatile unsigned long sink;

int main(void)
{
    for (int i = 0; i < 100; i++)
        sink = mix(sink); /* count: 100 */
    return 0;
}
