template <typename T> T largest(T left, T right)
{
	if (left < right)
		return right;
	return left;
}

inline int halve(int value)
{
	return value & 1 ? value : value / 2;
}

int other(int value);
