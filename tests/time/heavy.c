#include "spin.h"

static inline __attribute__((always_inline)) void inner(void)
{
	SPIN(120); /* inner loop */
}

void heavy(void)
{
	inner(); /* inlined call */
}
