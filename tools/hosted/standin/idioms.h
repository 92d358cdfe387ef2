/* SPDX-License-Identifier: GPL-2.0 */
/* What Linux's headers give without a running kernel: annotations, arithmetic and lists. */
#ifndef STANDIN_IDIOMS_H
#define STANDIN_IDIOMS_H

#include "types.h"

#define __init
#define __initdata
#define __read_mostly
#define __ro_after_init
#define __percpu
#define __rcu
#define __user
#define __force
#define __sched
#define __must_check
#define __must_hold(lock)
#define __acquires(lock)
#define __releases(lock)
#define notrace
#define __always_inline			inline
#define __always_unused			__maybe_unused
#define __cold				ATTRIBUTE(__cold__)
#define __packed			ATTRIBUTE(__packed__)
#define noinline			ATTRIBUTE(__noinline__)
#define fallthrough			ATTRIBUTE(__fallthrough__)
#define ____cacheline_aligned		__aligned(64)
#define ____cacheline_aligned_in_smp	__aligned(64)
#define __cacheline_aligned_in_smp	__aligned(64)
#define CACHELINE_PADDING(name)		struct { } name __aligned(64)
#define __data_racy
#define EXPORT_SYMBOL(symbol)
#define EXPORT_SYMBOL_NS_GPL(symbol, namespace)
#define EXPORT_SYMBOL_GPL(symbol)

#define static_assert(holds, ...)	_Static_assert(holds, #holds)
#define BUILD_BUG_ON(broken)		_Static_assert(!(broken), #broken)
#define sizeof_field(type, member)	sizeof(((type *)0)->member)
#define data_race(expression)		(expression)
#define ASSERT_EXCLUSIVE_WRITER(x)
#define BITS_PER_TYPE(type)		(8 * sizeof(type))
#define lower_32_bits(x)		((u32)(x))
#define upper_32_bits(x)		((u32)((u64)(x) >> 32))

/* An option that is set is defined as 1, which shifts the arguments by one. */
#define OPTION_1			0,
#define SECOND_OF(a, b, ...)		b
#define OPTION_VALUE(...)		SECOND_OF(__VA_ARGS__ 1, 0)
#define IS_ENABLED(option)		OPTION_VALUE(PASTE(OPTION_, option))

enum {
	EPERM = 1, ENOENT = 2, EINTR = 4, EIO = 5, E2BIG = 7, EAGAIN = 11, ENOMEM = 12,
	EACCES = 13, EFAULT = 14, EBUSY = 16, EEXIST = 17, ENODEV = 19, EINVAL = 22,
	ENOSPC = 28, ERANGE = 34, EOVERFLOW = 75, EOPNOTSUPP = 95,
};

#define IS_ERR_OR_NULL(pointer)		(!(pointer) || IS_ERR(pointer))
#define ERR_CAST(pointer)		((void *)(pointer))

#define BITS_PER_LONG	(8 * __SIZEOF_LONG__)
#define INT_MAX		__INT_MAX__
#define LONG_MAX	__LONG_MAX__
#define S32_MAX		__INT_MAX__
#define S64_MAX		__LONG_LONG_MAX__
#define UINT_MAX	(~0U)
#define ULONG_MAX	(~0UL)
#define ULLONG_MAX	(~0ULL)
#define U32_MAX		(~0U)
#define U64_MAX		(~0ULL)
#define MSEC_PER_SEC	1000L
#define USEC_PER_MSEC	1000L
#define USEC_PER_SEC	1000000L
#define PAGE_SIZE	4096UL

#define min_t(type, a, b)		min((type)(a), (type)(b))
#define max_t(type, a, b)		max((type)(a), (type)(b))
#define clamp_t(type, x, low, high)	clamp((type)(x), (type)(low), (type)(high))
#define umin(a, b)			min_t(u64, a, b)
#define umax(a, b)			max_t(u64, a, b)
#define in_range(x, start, length)	((u64)(x) - (start) < (length))
#define abs(x)				({ __auto_type x_ = (x); x_ < 0 ? -x_ : x_; })
#define swap(a, b)			({ __auto_type a_ = (a); (a) = (b); (b) = a_; })
#define DIV_ROUND_UP(n, d)		(((n) + (d) - 1) / (d))
#define DIV_ROUND_UP_ULL(n, d)		div_u64((u64)(n) + (d) - 1, d)
#define DIV64_U64_ROUND_UP(n, d)	div64_u64((u64)(n) + (d) - 1, d)
#define DIV_ROUND_CLOSEST(n, d)		(((n) + (d) / 2) / (d))
#define DIV_ROUND_CLOSEST_ULL(n, d)	div_u64((u64)(n) + (d) / 2, d)
#define roundup(n, d)			(DIV_ROUND_UP(n, d) * (d))
#define rounddown(n, d)			((n) - (n) % (d))

/*
 * The widths matter: PSI has had a divisor cut to 32 bits. None of these divides
 * inline, so that a 64-bit division in a 32-bit build is always the tree's own.
 */
#define div_u64(n, d)			div64_u64(n, (u32)(d))
#define div_s64(n, d)			div64_s64(n, (s32)(d))
#define div64_ul(n, d)			div64_u64(n, (unsigned long)(d))
#define div64_long(n, d)		div64_s64(n, (long)(d))
#define div64_u64_rem(n, d, rest) \
	({ u64 n_ = (n), d_ = (d), q_ = div64_u64(n_, d_); *(rest) = n_ - q_ * d_; q_; })
#define div_u64_rem(n, d, rest)		div64_u64_rem(n, (u32)(d), rest)
#define do_div(n, d)			({ u32 rest_; (n) = div_u64_rem(n, d, &rest_); rest_; })
#define mul_u32_u32(a, b)		((u64)(u32)(a) * (u32)(b))
#define mul_u64_u32_div(a, b, d)	mul_u64_u64_div_u64(a, (u32)(b), (u32)(d))

#define GENMASK(high, low)		((BIT(high) << 1) - BIT(low))
#define ffs(x)				__builtin_ffs(x)
#define __ffs(x)			__builtin_ctzl(x)
#define fls(x)				((x) ? 32 - __builtin_clz(x) : 0)
#define hweight32(x)			__builtin_popcount(x)
#define test_bit(n, words)		((words)[(n) / BITS_PER_LONG] >> (n) % BITS_PER_LONG & 1)
#define ONLY_IF(holds) \
	if (!(holds)) \
		continue; \
	else
#define for_each_set_bit(n, words, size) \
	for ((n) = 0; (n) < (size); (n)++) \
		ONLY_IF(test_bit(n, words))

/* These are the C library's, which the sanitizers watch. */
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
size_t strlen(const char *text);
size_t strnlen(const char *text, size_t size);
int strcmp(const char *a, const char *b);
int strncmp(const char *a, const char *b, size_t size);
char *strchr(const char *text, int byte);
char *strsep(char **text, const char *separators);
int snprintf(char *to, size_t size, const char *format, ...);

#define str_has_prefix(text, prefix)	(strncmp(text, prefix, strlen(prefix)) ? 0 : strlen(prefix))

#ifdef HOSTED_TRACED
#define memcpy				traced_memcpy
#define memset				traced_memset
#endif

struct list_head {
	struct list_head *next, *prev;
};

static inline void INIT_LIST_HEAD(struct list_head *head)
{
	*head = (struct list_head){ head, head };
}

static inline void list_add(struct list_head *node, struct list_head *after)
{
	*node = (struct list_head){ after->next, after };
	after->next->prev = node;
	after->next = node;
}

static inline void list_del(struct list_head *node)
{
	node->prev->next = node->next;
	node->next->prev = node->prev;
	*node = (struct list_head){ NULL, NULL };
}

#define LIST_HEAD_INIT(name)		{ &(name), &(name) }
#define LIST_HEAD(name)			struct list_head name = LIST_HEAD_INIT(name)
#define list_add_tail(node, head)	list_add(node, (head)->prev)
#define list_del_init(node)		(list_del(node), INIT_LIST_HEAD(node))
#define list_empty(head)		((head)->next == (head))
#define list_is_singular(head)		(!list_empty(head) && (head)->next == (head)->prev)
#define list_entry			container_of
#define list_first_entry(head, type, member)	list_entry((head)->next, type, member)
#define list_next_entry(at, member)	list_first_entry(&(at)->member, typeof(*(at)), member)
#define LIST_GOES_ON(at, head, member) \
	((char *)(at) + offsetof(typeof(*(at)), member) != (char *)(head))
#define list_for_each_entry(at, head, member) \
	for (at = list_first_entry(head, typeof(*at), member); LIST_GOES_ON(at, head, member); \
	     at = list_next_entry(at, member))
#define list_for_each_entry_safe(at, ahead, head, member) \
	for (at = list_first_entry(head, typeof(*at), member); \
	     LIST_GOES_ON(at, head, member) && (ahead = list_next_entry(at, member)); at = ahead)

#endif
