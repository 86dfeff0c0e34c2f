#!/bin/sh
set -e
$CC $CFLAGS -flto -c main.c mix.c
$CC $CFLAGS -flto -o prog main.o mix.o $LDLIBS
