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
static bool defect_is_unexpected;

static void *shared_memory(size_t size)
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

static void on_crash(int number)
{
	kernel_fault("PSI crashes: %s", strsignal(number));
}

/* AddressSanitizer has a handler of its own, which says more. */
static void catch_crash(int number)
{
	struct sigaction old;

	if (!sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
		sigaction(number, &(struct sigaction){ .sa_handler = on_crash }, NULL);
}

static void __noreturn run_child(const struct test *test)
{
	const struct rlimit limit = { TRIAL_SECONDS, TRIAL_SECONDS + 1 }, no_core = { };

	dup2(fileno(errors), STDERR_FILENO);
	setrlimit(RLIMIT_CPU, &limit);
	setrlimit(RLIMIT_CORE, &no_core);
	catch_crash(SIGSEGV);
	catch_crash(SIGFPE);
	test->run();
	test->finish();
	trial->finding.outcome = PASSED;
	/* Not _exit(), so that a build for coverage writes its counts. */
	exit(0);
}

enum outcome trial_run(const struct test *test)
{
	struct finding *finding = &trial->finding;
	int status;
	pid_t pid;

	trial->nr_choices = 0;
	trial->nr_steps = 0;
	trial->nr_lines = 0;
	*finding = (struct finding){ FAILED };
	*trial->note = '\0';
	*trial->expected = '\0';
	if (ftruncate(fileno(trial_errors()), 0))
		err(2, "ftruncate");
	pid = fork();
	if (!pid)
		run_child(test);
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		err(2, "cannot run a trial");

	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU) {
		finding->outcome = HUNG;
		SET_TEXT(finding->text, "PSI does not come to an end in %d s of CPU time",
			 TRIAL_SECONDS);
	} else if (WIFSIGNALED(status)) {
		/* What is not the tree's doing must not be held against it. */
		if (WTERMSIG(status) == SIGKILL)
			errx(2, "a trial of %s was killed", test->name);
		SET_TEXT(finding->text, "PSI crashes: %s", strsignal(WTERMSIG(status)));
	}
	return finding->outcome;
}

static void conclude(enum outcome outcome, const char *format, va_list args)
{
	struct finding *finding = &trial->finding;
	char text[sizeof(finding->text) - 64];

	vsnprintf(text, sizeof(text), format, args);
	SET_TEXT(finding->text, "%s", text);
	SET_TEXT(finding->kind, "%s", format);
	finding->outcome = outcome;
	if (outcome == DEFECT && defect_is_unexpected) {
		finding->outcome = FAILED;
		SET_TEXT(finding->text, "%s. This is a defect of later series, not of this one.", text);
	}
	if (finding->outcome >= FAILED)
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
DEFINE_ENDING(known_limit, LIMIT)

void leave_to_another_runner(void)
{
	trial->finding.outcome = NOT_RUN;
	exit(0);
}

void expect_defect_if(bool expected)
{
	defect_is_unexpected = !expected;
}

void came_with(const char *commit)
{
	SET_TEXT(trial->finding.regression, "%s", commit);
}

void expect_fault(const char *pattern)
{
	SET_TEXT(trial->expected, "%s", pattern);
}

void conclude_lacking(bool lacking)
{
	expect_fault("lacking");
	if (lacking)
		fail("lacking");
	skip("not lacking");
}

void unsupplied(const char *symbol)
{
	SET_TEXT(trial->finding.text, "%s", symbol);
	trial->finding.outcome = UNJUDGED;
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

bool is_first_build(const struct tree *build)
{
	return build == options.builds[0];
}

u64 run_seed(void)
{
	return options.seed;
}

bool host_runs_32_bits(void)
{
	return options.narrow;
}

const char *wide_divisions(void)
{
	return options.divisions;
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
