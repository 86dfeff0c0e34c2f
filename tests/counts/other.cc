#include "generic.h"

int other(int value)
{
	return largest(value, 4) + halve(value) + (int)largest(1.5, value * 0.5);
}
