#include "spin.h"

int main(void)
{
	heavy();  /* outer call */
	SPIN(10); /* light loop */
	return 0;
}
