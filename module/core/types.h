/* SPDX-License-Identifier: GPL-2.0 */
/* All that the core needs from its host, be that the kernel, a process or a BPF program. */
#ifndef PSISCOPE_CORE_TYPES_H
#define PSISCOPE_CORE_TYPES_H

#ifdef __KERNEL__

#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/math64.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/types.h>
#include <asm/byteorder.h>

#else

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

/* A BPF program has no C library. */
#ifndef __bpf__
#include <asm/byteorder.h>
#include <errno.h>
#include <string.h>
#endif

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#ifndef BIT
#define BIT(n)		(1UL << (n))
#endif
#define U32_MAX		0xffffffffU
#define U64_MAX		0xffffffffffffffffULL
#define NSEC_PER_USEC	1000L
#define NSEC_PER_MSEC	1000000L
#define NSEC_PER_SEC	1000000000L

#define cpu_to_le32	__cpu_to_le32
#define cpu_to_le64	__cpu_to_le64
#define le32_to_cpu	__le32_to_cpu
#define le64_to_cpu	__le64_to_cpu

static inline u64 div_u64(u64 dividend, u32 divisor)
{
	return dividend / divisor;
}

static inline u64 div64_u64(u64 dividend, u64 divisor)
{
	return dividend / divisor;
}

#endif /* __KERNEL__ */
#endif
