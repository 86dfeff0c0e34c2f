#include "shared.h"

int other(int value)
{
	return clamp(value * 3) + (value & 1 || value & 4);
}

int never_called(int value)
{
	return value ? other(value) : 1;
}
