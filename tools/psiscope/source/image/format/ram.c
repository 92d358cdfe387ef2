// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ram.h"

/* Bytes from here on are rare in text of any encoding. */
#define RARE_BYTE	0xf0
#define RARE_ENOUGH	16
/* A fault can map megabytes of the file, which pays only if it is read again and again. */
#define UNMAPPED_READS	1024
#define SHRUNK		"the file was cut short while it was open"

struct ram {
	struct memory mem;
	int fd;
	const u8 *map;
	u64 reads;
};

/* The one RAM file that is open. */
static const struct ram *guarded;
static atomic_bool shrunk;

struct sample {
	ssize_t length;
	int rare, zeros;
};

static struct sample sample_page(int fd, u64 offset)
{
	u8 page[MEMORY_PAGE];
	struct sample sample = { .length = pread(fd, page, sizeof(page), (off_t)offset) };

	for (ssize_t i = 0; i < sample.length; i++) {
		sample.rare += page[i] >= RARE_BYTE;
		sample.zeros += !page[i];
	}
	return sample;
}

/* RAM has no signature, but it is no text, and is whole pages unless it was cut. */
bool ram_probe(int fd, u64 size)
{
	struct sample page = sample_page(fd, 0);

	/* A short file is more likely a console's log, which can begin with line noise. */
	if (size < MIB)
		return page.rare >= RARE_ENOUGH && page.zeros >= page.length / 8;
	if (!page.zeros)
		return false;
	/* On arm64 the first page is nearly empty, and the kernel comes soon after. */
	for (u64 offset = MIB; page.rare < RARE_ENOUGH && offset < size; offset *= 2)
		page = sample_page(fd, offset);
	return page.rare >= RARE_ENOUGH || size % MEMORY_PAGE == 0;
}

/* Let the read of a file that was cut under us finish, so that it can fail. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
	if (guarded && (uintptr_t)info->si_addr - (uintptr_t)guarded->map < guarded->mem.size &&
	    mmap((void *)guarded->map, guarded->mem.size, PROT_READ,
		 MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
		shrunk = true;
	else
		signal(number, SIG_DFL);
}

int ram_locate(struct memory *mem, u64 address, size_t size, u64 *offset)
{
	const struct bank whole = { 0, mem->size };
	const struct bank *bank = mem->banks.count ? mem->banks.bank : &whole;
	const struct bank *end = bank + MAX(mem->banks.count, 1);

	for (u64 start = 0; bank < end && start < mem->size; start += bank++->size) {
		u64 within = address - bank->address, stored = MIN(bank->size, mem->size - start);

		if (within < stored && size <= stored - within) {
			*offset = start + within;
			return 0;
		}
	}
	mem->overrun = true;
	return fail("physical address %#llx is outside the file", address);
}

static int ram_read_once(struct memory *mem, u64 address, void *to, size_t size)
{
	ssize_t done;
	u64 offset;

	if (ram_locate(mem, address, size, &offset))
		return -1;
	done = pread(container_of(mem, struct ram, mem)->fd, to, size, (off_t)offset);
	if (done < 0)
		return fail("cannot read it: %s", strerror(errno));
	return done == size ? 0 : fail(SHRUNK);
}

static int ram_read(struct memory *mem, u64 address, void *to, size_t size)
{
	struct ram *ram = container_of(mem, struct ram, mem);
	u64 offset;

	/* A running guest's sequence counters rely on the order of reads. */
	atomic_thread_fence(memory_order_acquire);
	if (ram->reads++ < UNMAPPED_READS)
		return ram_read_once(mem, address, to, size);
	if (ram_locate(mem, address, size, &offset))
		return -1;
	memcpy(to, ram->map + offset, size);
	atomic_signal_fence(memory_order_acquire);
	return shrunk ? fail(SHRUNK) : 0;
}

/* Only used while the addresses are the file's offsets. */
static u64 ram_next(struct memory *mem, u64 address)
{
	off_t data;

	if (address >= mem->size)
		return U64_MAX;
	data = lseek(container_of(mem, struct ram, mem)->fd, (off_t)address, SEEK_DATA);
	if (data < 0)
		return errno == ENXIO ? U64_MAX : address;
	return data & ~(MEMORY_PAGE - 1);
}

static void ram_close(struct memory *mem)
{
	struct ram *ram = container_of(mem, struct ram, mem);

	guarded = NULL;
	munmap((void *)ram->map, mem->size);
	free(mem->banks.bank);
	free(ram);
}

static const struct memory_ops ram_ops = {
	.read		= ram_read,
	.read_once	= ram_read_once,
	.next		= ram_next,
	.close		= ram_close,
};

struct memory *ram_open(int fd, u64 size)
{
	const struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };
	void *map = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_NORESERVE, fd, 0);
	struct ram *ram;

	if (map == MAP_FAILED) {
		set_failure("cannot map it: %s", strerror(errno));
		return NULL;
	}
	ram = xzalloc(sizeof(*ram));
	ram->mem = (struct memory){ .ops = &ram_ops, .size = size, .moving = true, .bare = true };
	ram->fd = fd;
	ram->map = map;
	guarded = ram;
	sigaction(SIGBUS, &action, NULL);
	return &ram->mem;
}
