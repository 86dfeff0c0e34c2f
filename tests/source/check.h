#include <stdlib.h>

/* Ends the program with the line's number if the pass has changed what it means. */
#define CHECK(condition) if (condition) {} else exit(1 + __LINE__ % 250)
