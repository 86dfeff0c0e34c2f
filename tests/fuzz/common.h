/* What the fuzzers share. */
#pragma once

#include "instrument/notes.h"

/* libFuzzer calls this with each input. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

/* A reader either succeeds or says why not. */
void fuzz_check_verdict(bool succeeded, const GError *error);

/* Solves the graph and adds its runs to a profile. With no `counters`, makes some up. */
void fuzz_count(const struct graph *graph, const uint64_t *counters);

/* Settings for a pass, chosen by the input's size so that every byte of it stays text. */
struct unit_settings fuzz_settings(size_t size_bytes);
