/* -static -llinecost reads this linker script. It pulls in the stub, and the parts of libc that
   the runtime refers to only weakly (see real.h). */
EXTERN(linecost_anchor)
EXTERN(__pthread_create __pthread_cancel __pthread_setcanceltype __thrd_create)
EXTERN(__sigaction __bsd_signal __execve __execvpe)
EXTERN(__setuid __setgid __setreuid __setregid __setresuid __setresgid)
EXTERN(pthread_key_create pthread_setspecific)
/* libgcov's fork calls this through a weak reference, and its child crashes without it. */
EXTERN(pthread_mutex_init)
GROUP(-llinecost_stub -llinecost_static)
