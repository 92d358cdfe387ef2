// SPDX-License-Identifier: GPL-2.0
/* One run of a test, in a child, and the ways in which it can end. */
#include <err.h>
#include <execinfo.h>
#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../standin/services.h"
#include "runner.h"

/* Of CPU time. The longest trial takes a small part of a second. */
#define TRIAL_SECONDS	5

struct options options = { .seed = 1 };
struct trial *trial;
static FILE *errors;

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(2, "mmap");
	return memory;
}

void trial_init(void)
{
	trial = shared_memory(sizeof(*trial));
	errors = fdopen(memfd_create("errors", 0), "w+");
	if (!errors)
		err(2, "memfd_create");
	/* So that rewind() always moves the offset, which the children share. */
	setbuf(errors, NULL);
}

FILE *trial_errors(void)
{
	rewind(errors);
	return errors;
}

static void __noreturn run_child(const struct test *test)
{
	const struct rlimit limit = { TRIAL_SECONDS, TRIAL_SECONDS + 1 }, no_core = { };

	dup2(fileno(errors), STDERR_FILENO);
	setrlimit(RLIMIT_CPU, &limit);
	setrlimit(RLIMIT_CORE, &no_core);
	test->run();
	test->finish();
	trial->outcome = PASSED;
	/* Not _exit(), so that a build for coverage writes its counts. */
	exit(0);
}

enum outcome trial_run(const struct test *test)
{
	int status;
	pid_t pid;

	trial->nr_choices = 0;
	trial->nr_steps = 0;
	trial->nr_lines = 0;
	trial->outcome = FAILED;
	*trial->note = '\0';
	*trial->verdict = '\0';
	if (ftruncate(fileno(trial_errors()), 0))
		err(2, "ftruncate");
	pid = fork();
	if (!pid)
		run_child(test);
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		err(2, "cannot run a trial");

	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU) {
		trial->outcome = HUNG;
		snprintf(trial->verdict, sizeof(trial->verdict),
			 "PSI does not come to an end in %d s of CPU time", TRIAL_SECONDS);
	} else if (WIFSIGNALED(status)) {
		/* What is not the tree's doing must not be held against it. */
		if (WTERMSIG(status) == SIGKILL)
			errx(2, "a trial of %s was killed", test->name);
		snprintf(trial->verdict, sizeof(trial->verdict), "PSI crashes: %s",
			 strsignal(WTERMSIG(status)));
	}
	return trial->outcome;
}

static void conclude(enum outcome outcome, const char *format, va_list args)
{
	vsnprintf(trial->verdict, sizeof(trial->verdict), format, args);
	trial->outcome = outcome;
	if (outcome >= FAILED)
		journal_stack();
}

#define DEFINE_ENDING(function, outcome)	\
void function(const char *format, ...)		\
{						\
	va_list args;				\
						\
	va_start(args, format);			\
	conclude(outcome, format, args);	\
	va_end(args);				\
	exit(0);				\
}

DEFINE_ENDING(fail, FAILED)
DEFINE_ENDING(kernel_fault, FAILED)
DEFINE_ENDING(skip, SKIPPED)
DEFINE_ENDING(known_defect, DEFECT)

void unsupplied(const char *symbol)
{
	snprintf(trial->verdict, sizeof(trial->verdict), "%s", symbol);
	trial->outcome = UNJUDGED;
	_exit(0);
}

#pragma GCC visibility push(default)

/* The stand-in kernel finds leaks by itself, and a crash of the runner is no verdict. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0:exitcode=2:handle_sigill=1:detect_stack_use_after_return=0";
}

/* A report takes a tenth of a second, and shortening a schedule takes hundreds of trials. */
void __asan_on_error(void)
{
	if (trial && !trial->narrate)
		_exit(1);
}

#pragma GCC visibility pop

int choose(int count)
{
	struct choice *choice = &trial->choices[trial->nr_choices];

	EXPECT(trial->nr_choices < MAX_CHOICES, "an operation passes barriers without end");
	if (trial->nr_choices++ >= trial->nr_given)
		choice->answer = 0;
	choice->count = count;
	return choice->answer;
}

const struct tree *choose_build(void)
{
	return options.builds[choose(options.nr_builds)];
}

u64 run_seed(void)
{
	return options.seed;
}

bool step_wanted(int step)
{
	trial->nr_steps = step + 1;
	return !trial->dropped[step];
}

static struct line *last_line(void)
{
	return trial->nr_lines ? &trial->lines[(trial->nr_lines - 1) % MAX_LINES] : NULL;
}

void journal(u64 time, const char *format, ...)
{
	struct line line = { .time = time }, *last = last_line();
	va_list args;

	if (!trial->narrate)
		return;
	va_start(args, format);
	vsnprintf(line.text, sizeof(line.text), format, args);
	va_end(args);
	if (last && !strcmp(last->text, line.text))
		last->repeats++;
	else
		trial->lines[trial->nr_lines++ % MAX_LINES] = line;
}

void journal_stack(void)
{
	struct line line = { };

	if (!trial->narrate)
		return;
	line.nr_frames = backtrace(line.frames, MAX_FRAMES);
	trial->lines[trial->nr_lines++ % MAX_LINES] = line;
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(trial->note, sizeof(trial->note), format, args);
	va_end(args);
}
