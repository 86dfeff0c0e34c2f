/* Runs each plug-in under one name, and so most likely at one address. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		void *plugin = rename(argv[i], "plugin.so") ? NULL : dlopen("./plugin.so", RTLD_NOW);

		if (!plugin)
			return 1;
		((void (*)(void))dlsym(plugin, "run"))();
		dlclose(plugin);
	}
}
