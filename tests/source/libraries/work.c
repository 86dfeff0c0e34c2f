/* Built as a library and as plug-ins, with NAME as its function. */
long NAME(long n)
{
    if (n % 4 == 0)
        return 2;
    return 1;
}
