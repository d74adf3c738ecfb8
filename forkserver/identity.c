#include "forkserver/identity.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "forkserver/inspect.h"

enum {
	MAX_PLACES = 1024,
	/* Anything larger is a sanitizer's shadow or a runtime's reserve. */
	MAX_SEARCHED_BYTES = 1 << 30,
	PAGES_AT_ONCE = 4096,
	/* glibc keeps the id just before the head of the robust list. */
	MAX_WORDS_BEFORE_ROBUST_LIST = 4,
	/* The bits of a mutex's kind, and of a read-write lock's count of readers, in glibc. */
	KIND_TYPE = 0x3,
	KIND_ID_IN_LOCK = 0x30, /* robust, or with priority inheritance */
	KIND_ALL = 0x3f3,
	READERS_WRITE_LOCKED = 0x3,
	MAX_MUTEX_USERS = 2,
};

static int server_id;
static int *cached_id;
static struct {
	int *head;
	size_t size;
} robust_list;

/* The words of locks that hold the server's id. */
static int *places[MAX_PLACES];
static size_t place_count;

static int *find_cached_id(void)
{
	int *address = NULL;
	if (sys(SYS_prctl, PR_GET_TID_ADDRESS, &address) == 0)
		return address && *address == server_id ? address : NULL;
	for (int back = 1; robust_list.head && back <= MAX_WORDS_BEFORE_ROBUST_LIST; back++)
		if (robust_list.head[-back] == server_id)
			return robust_list.head - back;
	return NULL;
}

static void note_place(int *word)
{
	if (place_count < MAX_PLACES)
		places[place_count++] = word;
}

/* Only a mutex that checks its owner matters. Every field must fit, so that a mere number that
 * equals the id is left alone. */
static void note_mutex(struct __pthread_mutex_s *mutex)
{
	bool id_in_lock = mutex->__kind & KIND_ID_IN_LOCK;
	int type = mutex->__kind & KIND_TYPE;
	bool is_held = id_in_lock ? (mutex->__lock & FUTEX_TID_MASK) == server_id
	                          : mutex->__lock == 1 && mutex->__list.__next == NULL &&
	                                    (type == PTHREAD_MUTEX_RECURSIVE
	                                             ? mutex->__count > 0
	                                             : type == PTHREAD_MUTEX_ERRORCHECK &&
	                                                       mutex->__count == 0);
	if (!is_held || (mutex->__kind & ~KIND_ALL) || mutex->__nusers == 0 ||
	    mutex->__nusers > MAX_MUTEX_USERS)
		return;
	note_place(&mutex->__owner);
	if (id_in_lock)
		note_place(&mutex->__lock);
}

static void note_rwlock(struct __pthread_rwlock_arch_t *lock)
{
	if (lock->__readers == READERS_WRITE_LOCKED && lock->__writers == 0 &&
	    lock->__wrphase_futex == 1 && lock->__writers_futex == 1 && lock->__pad3 == 0 &&
	    lock->__pad4 == 0)
		note_place(&lock->__cur_writer);
}

/* The start of the object that would have `word` at this offset, or NULL if there is no room. */
static void *enclosing(const struct region *region, const int *word, size_t offset, size_t size)
{
	uintptr_t start = (uintptr_t)word - offset;
	bool fits = start >= region->start && start + size <= region->end;
	return fits && start % sizeof(long) == 0 ? (void *)start : NULL;
}

static void search_page(const struct region *region, uintptr_t start, size_t size)
{
	for (const int *word = (const int *)start; word < (const int *)(start + size); word++) {
		if (*word != server_id)
			continue;
		struct __pthread_mutex_s *mutex = enclosing(
			region, word, offsetof(struct __pthread_mutex_s, __owner), sizeof *mutex);
		struct __pthread_rwlock_arch_t *lock = enclosing(
			region, word, offsetof(struct __pthread_rwlock_arch_t, __cur_writer),
			sizeof *lock);
		if (mutex)
			note_mutex(mutex);
		if (lock)
			note_rwlock(lock);
	}
}

/* Reading a page that was never touched would map it, and every fork would pay for that. */
static void search_region(const struct region *region, size_t page_bytes)
{
	static uint8_t resident[PAGES_AT_ONCE];
	for (uintptr_t at = region->start; at < region->end;) {
		size_t count = (region->end - at) / page_bytes;
		count = count < PAGES_AT_ONCE ? count : PAGES_AT_ONCE;
		if (sys(SYS_mincore, at, count * page_bytes, resident))
			return;
		for (size_t page = 0; page < count; page++, at += page_bytes)
			if (resident[page] & 1)
				search_page(region, at, page_bytes);
	}
}

void identity_init(void)
{
	server_id = (int)sys(SYS_gettid);
	sys(SYS_get_robust_list, 0, &robust_list.head, &robust_list.size);
	cached_id = find_cached_id();
	for (size_t i = 0; cached_id && i < inventory.region_count; i++) {
		const struct region *region = &inventory.regions[i];
		if (region->protection == (PROT_READ | PROT_WRITE) &&
		    region->end - region->start <= MAX_SEARCHED_BYTES)
			search_region(region, getauxval(AT_PAGESZ));
	}
}

void identity_renew(void)
{
	if (!cached_id)
		return;
	/* The kernel clears this word when the thread ends, which is what pthread_join waits for.
	 */
	*cached_id = (int)sys(SYS_set_tid_address, cached_id);
	if (robust_list.head)
		sys(SYS_set_robust_list, robust_list.head, robust_list.size);
	for (size_t i = 0; i < place_count; i++)
		if ((*places[i] & FUTEX_TID_MASK) == server_id)
			*places[i] = (*places[i] & ~FUTEX_TID_MASK) | *cached_id;
}
