/* Locks that a forked child never finds held: fork() waits until no other thread is inside one. */
#ifndef SXL_BASE_LOCKS_H
#define SXL_BASE_LOCKS_H

#include <pthread.h>
#include <stdint.h>

/* A thread that holds a lock must not wait for the user's code, nor for a thread that has yet to
 * take a lock. A lock is no part of its object's value, so that of a const object can be taken. */
void sxl_lock(const pthread_mutex_t *mutex);
void sxl_unlock(const pthread_mutex_t *mutex);

/* Makes fork() wait in the same way, around a call that takes another library's locks. Calls may
 * nest. */
void sxl_delay_forks(void);
void sxl_allow_forks(void);

/* This is greater in a forked child than it was in the parent. */
int64_t sxl_count_forks(void);

#endif
