#include "shared.hh"
int other(int n) { Guard guard; return checked(n + 1) + 1; }
