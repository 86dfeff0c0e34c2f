/* An inner loop dominates: n numbers take n * n / 2 comparisons. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 40000 };

static void swap_sort(int *numbers, int count)
{
	for (int i = 0; i < count; i++) {
		for (int j = i + 1; j < count; j++) {
			if (numbers[j] < numbers[i]) {
				int smaller = numbers[j];

				numbers[j] = numbers[i];
				numbers[i] = smaller;
			}
		}
	}
}

int main(void)
{
	static int numbers[COUNT];

	for (int i = 0; i < COUNT; i++)
		numbers[i] = rand();
	swap_sort(numbers, COUNT);
	for (int i = 1; i < COUNT; i++)
		if (numbers[i] < numbers[i - 1])
			return EXIT_FAILURE;
	printf("sorted %d numbers\n", COUNT);
	return EXIT_SUCCESS;
}
