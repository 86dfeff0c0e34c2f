/* Each object file gets a copy of this. */
static inline int clamp(int value)
{
	return value < 0 ? 0 : value > 9 ? 9 : value;
}

int other(int value);
