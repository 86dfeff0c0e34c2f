#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 100
static unsigned table[1000];

static unsigned mix(unsigned value)
{
    value ^= value >> 7;
    value *= 2654435761u;
    return value;
}

unsigned fill(int count)
{
    unsigned seed = 1;
    for (int i = 0; i < count; i++) {
        seed = mix(seed);
        table[i % 1000] = seed;
    }
    return seed;
}

unsigned scan(int limit)
{
    unsigned sum = 0;
    for (int at = 0; at < 1000; at++) {
        if (at >= limit) break;
        sum += table[at] & 255;
    }
    return sum;
}

int main(int argc, char **argv)
{
    int size = argc > 1 ? atoi(argv[1]) : 500;
    unsigned result = 0;
    for (int round = 0; round < ROUNDS; round++) {
        result += fill(size);
        result += scan(500);
    }
    printf("%u\n", result);
    return 0;
}
