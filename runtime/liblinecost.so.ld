/* -llinecost reads this linker script. It gives each module the stub, which no symbol of the
   program names, and the stub in turn keeps the library from being dropped by --as-needed. */
EXTERN(linecost_anchor)
GROUP(-llinecost_stub liblinecost.so.1)
