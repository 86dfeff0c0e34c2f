/* CPU time: 300 ms in thread "heavy", inside a library; 100 ms in "light"; 200 ms in a child. */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void spin(long ms);
void spin_in_library(long ms);

static void *heavy(void *unused)
{
	prctl(PR_SET_NAME, "heavy");
	spin_in_library(300);
	return unused;
}

static void *light(void *unused)
{
	prctl(PR_SET_NAME, "light\033[2J");
	spin(100);
	return unused;
}

int main(void)
{
	pthread_t threads[2];

	if (fork() == 0) {
		prctl(PR_SET_NAME, "child");
		spin(200);
		return 0;
	}
	pthread_create(&threads[0], NULL, heavy, NULL);
	pthread_create(&threads[1], NULL, light, NULL);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	return wait(NULL) < 0;
}
