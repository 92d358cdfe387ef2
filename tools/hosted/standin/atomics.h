/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Linux's barriers, marked accesses and atomics. One fiber runs at a time, so each
 * is a plain access, around which another fiber may be interleaved. Each also tells
 * kernel/order.c how much it orders.
 */
#ifndef STANDIN_ATOMICS_H
#define STANDIN_ATOMICS_H

#include "idioms.h"
#include "services.h"

#define barrier_for_compiler()		({ __asm__("" ::: "memory"); })
#define barrier()			interleave("at a barrier")
#define mb				smp_mb
#define rmb				smp_rmb
#define wmb				smp_wmb
#define smp_mb__after_spinlock		smp_mb
#define smp_acquire__after_ctrl_dep	smp_rmb

#ifdef HOSTED_TRACED
/* Every access is a point to interleave already. */
#define MARKED(name, access)		(access)
#else
#define MARKED(name, access) ({				\
	interleave("before " name);			\
	__auto_type result_ = (access);			\
	interleave("after " name);			\
	result_;					\
})
#endif

/* Linux does not build with these on more than a word. ../divisions finds the call. */
#ifdef HOSTED_LINK_CHECK
void atomic_wider_than_a_word(void);
#define NATIVE(at)			(sizeof(*(at)) > sizeof(long) ? atomic_wider_than_a_word() : (void)0)
#else
#define NATIVE(at)			((void)0)
#endif

#define READ_ONCE(x)			MARKED("a marked load", (barrier_for_compiler(), x))
#define WRITE_ONCE(x, value)		((void)MARKED("a marked store", (x) = (value)))
#define smp_load_acquire(at)		(NATIVE(at), READ_ONCE(*(at)))
#define smp_store_release(at, value) \
	({ typeof(*(at)) new_ = (value); NATIVE(at); order_stores(); WRITE_ONCE(*(at), new_); })
#define smp_store_mb(x, value)		(WRITE_ONCE(x, value), smp_mb())

/*
 * Replace *at with @result, which may use old_, a_ and b_, and give the old value.
 * @full says whether the operation is a full barrier, and may use them too.
 */
#define RMW(at, a, b, result, full) ({					\
	__auto_type at_ = (at);						\
	typeof(*at_) a_ = (a), b_ = (b), old_, new_;			\
	rmw_begin();							\
	old_ = *at_;							\
	*at_ = new_ = (result);						\
	rmw_end(new_ != old_, full);					\
	old_;								\
})

/* Acquire and release let a later load pass an earlier store, as relaxed does. */
#define xchg(at, value)			(NATIVE(at), RMW(at, value, 0, a_, true))
#define xchg_relaxed(at, value)		RMW(at, value, 0, a_, false)
#define xchg_acquire			xchg_relaxed
#define xchg_release			xchg_relaxed
/* One that fails orders nothing. */
#define cmpxchg(at, old, value) \
	(NATIVE(at), RMW(at, old, value, old_ == a_ ? b_ : old_, old_ == a_))
#define cmpxchg_relaxed(at, old, value)	RMW(at, old, value, old_ == a_ ? b_ : old_, false)
#define cmpxchg_acquire			cmpxchg_relaxed
#define cmpxchg_release			cmpxchg_relaxed
#define TRY(exchange, at, old, value) \
	({ __auto_type wanted_ = *(old); (*(old) = exchange(at, wanted_, value)) == wanted_; })
#define try_cmpxchg(at, old, value)	TRY(cmpxchg, at, old, value)
#define try_cmpxchg_relaxed(at, old, value) TRY(cmpxchg_relaxed, at, old, value)
#define try_cmpxchg_acquire		try_cmpxchg_relaxed
#define try_cmpxchg_release		try_cmpxchg_relaxed

typedef struct { int counter; } atomic_t;
typedef struct { s64 counter; } atomic64_t;

#define ATOMIC_INIT(value)		{ value }
#define ATOMIC64_INIT			ATOMIC_INIT
#define atomic_read(a)			READ_ONCE((a)->counter)
#define atomic_read_acquire		atomic_read
#define atomic_set(a, value)		WRITE_ONCE((a)->counter, value)
#define atomic_set_release(a, value)	smp_store_release(&(a)->counter, value)
#define atomic_xchg(a, value)		xchg(&(a)->counter, value)
#define atomic_xchg_relaxed(a, value)	xchg_relaxed(&(a)->counter, value)
#define atomic_xchg_acquire		atomic_xchg_relaxed
#define atomic_xchg_release		atomic_xchg_relaxed
#define atomic_cmpxchg(a, old, value)	cmpxchg(&(a)->counter, old, value)
#define atomic_cmpxchg_relaxed(a, old, value) cmpxchg_relaxed(&(a)->counter, old, value)
#define atomic_cmpxchg_acquire		atomic_cmpxchg_relaxed
#define atomic_cmpxchg_release		atomic_cmpxchg_relaxed
#define atomic_try_cmpxchg(a, old, value) try_cmpxchg(&(a)->counter, old, value)
#define atomic_try_cmpxchg_relaxed(a, old, value) try_cmpxchg_relaxed(&(a)->counter, old, value)
#define atomic_try_cmpxchg_acquire	atomic_try_cmpxchg_relaxed
#define atomic_try_cmpxchg_release	atomic_try_cmpxchg_relaxed
#define atomic_fetch_add(n, a)		RMW(&(a)->counter, n, 0, old_ + a_, true)
#define atomic_fetch_or(bits, a)	RMW(&(a)->counter, bits, 0, old_ | a_, true)
#define atomic_fetch_and(bits, a)	RMW(&(a)->counter, bits, 0, old_ & a_, true)
#define atomic_fetch_andnot(bits, a)	atomic_fetch_and(~(bits), a)
#define atomic_fetch_inc(a)		atomic_fetch_add(1, a)
#define atomic_add(n, a)		((void)RMW(&(a)->counter, n, 0, old_ + a_, false))
#define atomic_or(bits, a)		((void)RMW(&(a)->counter, bits, 0, old_ | a_, false))
#define atomic_and(bits, a)		((void)RMW(&(a)->counter, bits, 0, old_ & a_, false))
#define atomic_andnot(bits, a)		atomic_and(~(bits), a)
#define atomic_add_return(n, a)		({ __auto_type n_ = (n); atomic_fetch_add(n_, a) + n_; })
#define atomic_sub(n, a)		atomic_add(-(n), a)
#define atomic_inc(a)			atomic_add(1, a)
#define atomic_dec(a)			atomic_add(-1, a)
#define atomic_inc_return(a)		atomic_add_return(1, a)
#define atomic_dec_return(a)		atomic_add_return(-1, a)
#define atomic_dec_and_test(a)		(!atomic_dec_return(a))
#define atomic_add_unless(a, n, stop) \
	(RMW(&(a)->counter, n, stop, old_ == b_ ? old_ : old_ + a_, old_ != b_) != (stop))
#define atomic_inc_not_zero(a)		atomic_add_unless(a, 1, 0)
#define atomic_dec_if_positive(a)	(RMW(&(a)->counter, 0, 0, old_ - (old_ > 0), old_ > 0) - 1)
#define atomic64_read			atomic_read
#define atomic64_set			atomic_set
#define atomic64_add			atomic_add
#define atomic64_inc			atomic_inc

#define WORD_OF(n, words)		((words) + (n) / BITS_PER_LONG)
#define MASK_OF(n)			BIT((n) % BITS_PER_LONG)
#define set_bit(n, words)		((void)RMW(WORD_OF(n, words), MASK_OF(n), 0, old_ | a_, false))
#define clear_bit(n, words)		((void)RMW(WORD_OF(n, words), MASK_OF(n), 0, old_ & ~a_, false))
#define test_and_set_bit(n, words) \
	(!!(RMW(WORD_OF(n, words), MASK_OF(n), 0, old_ | a_, true) & MASK_OF(n)))
#define test_and_clear_bit(n, words) \
	(!!(RMW(WORD_OF(n, words), MASK_OF(n), 0, old_ & ~a_, true) & MASK_OF(n)))

struct kref {
	atomic_t count;
};

#define kref_init(ref)			atomic_set(&(ref)->count, 1)
#define kref_get(ref)			atomic_inc(&(ref)->count)
#define kref_put(ref, release)		(atomic_dec_and_test(&(ref)->count) && (release(ref), 1))

#endif
