// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dump.h"
#include "memory.h"

#define HOLE_END	(4 * GIB)
#define HOLE_ALIGN	(2 * MIB)

/* The one RAM file that is open. */
static const struct memory *guarded;
static atomic_bool shrunk;

/* Let the read of a file that was cut under us finish, so that it can fail. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
	if (guarded && (uintptr_t)info->si_addr - (uintptr_t)guarded->map < guarded->size &&
	    mmap((void *)guarded->map, guarded->size, PROT_READ,
		 MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
		shrunk = true;
	else
		signal(number, SIG_DFL);
}

int memory_open(struct memory *mem, int fd)
{
	struct sigaction action = {
		.sa_sigaction = on_bus_error,
		.sa_flags = SA_SIGINFO,
	};
	struct stat st;
	void *map;

	if (fstat(fd, &st))
		return fail("%s", strerror(errno));
	mem->fd = fd;
	mem->size = st.st_size;
	mem->low = mem->size;
	if (dump_probe(fd)) {
		mem->dump = dump_open(fd, mem->size);
		return mem->dump ? 0 : -1;
	}

	map = mmap(NULL, mem->size, PROT_READ, MAP_SHARED | MAP_NORESERVE, fd, 0);
	if (map == MAP_FAILED)
		return fail("cannot map it: %s", strerror(errno));
	mem->map = map;
	guarded = mem;
	sigaction(SIGBUS, &action, NULL);
	return 0;
}

void memory_close(struct memory *mem)
{
	guarded = NULL;
	if (mem->dump)
		dump_close(mem->dump);
	if (mem->map)
		munmap((void *)mem->map, mem->size);
}

static int locate(const struct memory *mem, u64 address, size_t size, u64 *offset)
{
	bool high = address >= mem->low && address >= HOLE_END;
	u64 end = high ? mem->size : mem->low;

	*offset = high ? address - HOLE_END + mem->low : address;
	if (*offset >= end || size > end - *offset)
		return fail("physical address %#llx is outside the file, which may be cut short",
			    address);
	return 0;
}

int memory_read(struct memory *mem, u64 address, void *to, size_t size)
{
	u64 offset;

	if (mem->dump)
		return dump_read(mem->dump, address, to, size);
	if (locate(mem, address, size, &offset))
		return -1;
	memcpy(to, mem->map + offset, size);
	/* A running guest's sequence counters rely on the order of reads. */
	atomic_thread_fence(memory_order_acquire);
	return shrunk ? fail("the file was cut short while it was open") : 0;
}

int memory_read_once(struct memory *mem, u64 address, void *to, size_t size)
{
	ssize_t done;
	u64 offset;

	if (mem->dump)
		return dump_read(mem->dump, address, to, size);
	if (locate(mem, address, size, &offset))
		return -1;
	done = pread(mem->fd, to, size, (off_t)offset);
	if (done != size)
		return fail("cannot read it: %s", done < 0 ? strerror(errno) : "it has shrunk");
	return 0;
}

u64 memory_next(struct memory *mem, u64 address)
{
	off_t data;

	if (mem->dump)
		return dump_next(mem->dump, address);
	if (address >= mem->size)
		return U64_MAX;
	data = lseek(mem->fd, (off_t)address, SEEK_DATA);
	if (data < 0)
		return errno == ENXIO ? U64_MAX : address;
	return data & ~(MEMORY_PAGE - 1);
}

bool memory_move_hole(struct memory *mem)
{
	if (mem->dump || mem->low <= HOLE_ALIGN)
		return false;
	mem->low = (MIN(mem->low, HOLE_END) - 1) & ~(HOLE_ALIGN - 1);
	return true;
}
