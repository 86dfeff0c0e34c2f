/* Time hidden in libc: strcat walks the whole string, each time, to find its end. */
#include <stdio.h>
#include <string.h>

enum { WORDS = 100000 };

int main(void)
{
	static char text[WORDS * 8];

	for (int i = 0; i < WORDS; i++) {
		char word[8];

		snprintf(word, sizeof(word), "%d ", i);
		strcat(text, word);
	}
	printf("%zu characters\n", strlen(text));
	return 0;
}
