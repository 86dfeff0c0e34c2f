/* `interpret` is called 3 times, and makes 1,000 computed jumps each time. */
static int interpret(int left)
{
	static void *const next[] = { &&done, &&odd, &&even };
	int sum = 0;

odd:
	sum += 1;
	left--;
	goto *next[left ? 1 + left % 2 : 0];
even:
	sum += 2;
	left--;
	goto *next[left ? 1 + left % 2 : 0];
done:
	return sum;
}

int main(void)
{
	return interpret(1000) + interpret(1000) + interpret(1000) == 0;
}
