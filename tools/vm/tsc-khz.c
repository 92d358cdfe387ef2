// SPDX-License-Identifier: GPL-2.0
/*
 * Print the rate of the host's TSC in kHz. An emulated guest reads that same
 * counter, but on a busy host it fails to calibrate it, and can then hang.
 */
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

struct sample {
	unsigned long long tsc, ns;
};

/* Of several tries, keep the one that was disturbed least. */
static struct sample sample(void)
{
	unsigned long long best = ULLONG_MAX;
	struct sample result = { 0 };

	for (int i = 0; i < 100; i++) {
		unsigned long long start = __rdtsc(), width;
		struct timespec now;

		clock_gettime(CLOCK_MONOTONIC, &now);
		width = __rdtsc() - start;
		if (width < best) {
			best = width;
			result.tsc = start + width / 2;
			result.ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
		}
	}
	return result;
}

int main(void)
{
	struct sample first = sample(), last;

	usleep(200000);
	last = sample();
	printf("%.0f\n", 1e6 * (last.tsc - first.tsc) / (last.ns - first.ns));
	return 0;
}
