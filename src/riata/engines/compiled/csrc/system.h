/* Locks, threads and jumps, under one set of names for Windows and POSIX. */
#ifndef SYSTEM_H
#define SYSTEM_H

#define __USE_MINGW_SETJMP_NON_SEH /* Generated code has no unwind tables for Windows to walk. */
#include <setjmp.h>

#ifdef _WIN32
/* Its functions are declared here, since windows.h takes many of the runtime's names. */
#define IMPORT __attribute__((dllimport))
typedef void *Thread, *Lock, *Condition;
IMPORT void AcquireSRWLockExclusive(Lock *lock);
IMPORT void ReleaseSRWLockExclusive(Lock *lock);
IMPORT int SleepConditionVariableSRW(Condition *condition, Lock *lock, unsigned long time, unsigned long flags);
IMPORT void WakeAllConditionVariable(Condition *condition);
#define FOREVER (~0ul)
#define NEW_LOCK NULL
#define NEW_CONDITION NULL
#define LOCK AcquireSRWLockExclusive
#define UNLOCK ReleaseSRWLockExclusive
#define WAIT(condition, lock) SleepConditionVariableSRW(condition, lock, FOREVER, 0)
#define WAKE_ALL WakeAllConditionVariable
#define SAVE_PLACE setjmp
#define RETURN_TO longjmp

#else
#include <pthread.h>
typedef pthread_t Thread;
typedef pthread_mutex_t Lock;
typedef pthread_cond_t Condition;
#define NEW_LOCK (Lock)PTHREAD_MUTEX_INITIALIZER
#define NEW_CONDITION (Condition)PTHREAD_COND_INITIALIZER
#define LOCK pthread_mutex_lock
#define UNLOCK pthread_mutex_unlock
#define WAIT pthread_cond_wait
#define WAKE_ALL pthread_cond_broadcast
#define SAVE_PLACE _setjmp /* These leave the signal mask alone, which saves a system call. */
#define RETURN_TO _longjmp
#endif

#endif
