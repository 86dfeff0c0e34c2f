static volatile unsigned long mod = 1000003;

unsigned long mix(unsigned long x)
{
    for (int i = 0; i < 100000; i++) x = (x * 31 + 7) % mod; /* hot */
    return x; /* count: 100 */
}
