#!/bin/sh
set -e
$CC $CFLAGS -fPIC -shared library.c -o library.so $LDLIBS
$CC $CFLAGS main.c -o prog ./library.so $LDLIBS
