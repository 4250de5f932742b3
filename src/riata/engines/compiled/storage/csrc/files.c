/* A file that is either pages of memory, or one that the host has opened. */
#include <errno.h>
#include <stdlib.h>

enum { PAGE_BYTES = 1 << 18, MOST_AT_ONCE = 1 << 26 };

#ifdef _WIN32
#include <io.h>

typedef struct {
    void *internal[2];
    u64 offset;
    void *event;
} Overlapped;
IMPORT int ReadFile(void *file, void *to, unsigned long bytes, unsigned long *done, Overlapped *at);
IMPORT int WriteFile(void *file, const void *from, unsigned long bytes, unsigned long *done, Overlapped *at);
IMPORT unsigned long GetLastError(void);
enum { ERROR_HANDLE_DISK_FULL = 39, ERROR_DISK_FULL = 112 };

/* The bytes that were moved, or minus an errno. */
static i64 transfer(int descriptor, u64 at, char *bytes, u64 count, bool writes) {
    void *file = (void *)_get_osfhandle(descriptor);
    Overlapped place = {.offset = at};
    unsigned long done;
    if (writes ? WriteFile(file, bytes, (unsigned long)count, &done, &place) : ReadFile(file, bytes, (unsigned long)count, &done, &place))
        return done;
    unsigned long error = GetLastError();
    return error == ERROR_DISK_FULL || error == ERROR_HANDLE_DISK_FULL ? -ENOSPC : -EIO;
}

static int set_size(int descriptor, u64 size) { return _chsize_s(descriptor, (i64)size); }

#else
#include <unistd.h>

static i64 transfer(int descriptor, u64 at, char *bytes, u64 count, bool writes) {
    i64 done = writes ? pwrite(descriptor, bytes, count, (off_t)at) : pread(descriptor, bytes, count, (off_t)at);
    return done < 0 ? -errno : done;
}

static int set_size(int descriptor, u64 size) { return ftruncate(descriptor, (off_t)size) ? errno : 0; }
#endif

static int transfer_all(File *file, u64 at, char *bytes, u64 count, bool writes) {
    for (i64 done; count; at += (u64)done, bytes += done, count -= (u64)done) {
        if (file->descriptor < 0) {
            char *place = file->pages[at / PAGE_BYTES] + at % PAGE_BYTES;
            done = (i64)least_of(count, PAGE_BYTES - at % PAGE_BYTES);
            memcpy(writes ? place : bytes, writes ? bytes : place, (size_t)done);
        } else if ((done = transfer(file->descriptor, at, bytes, least_of(count, MOST_AT_ONCE), writes)) == -EINTR) {
            done = 0;
        } else if (done <= 0) {
            return done ? (int)-done : EIO;
        }
    }
    return 0;
}

int try_read(File *file, u64 at, void *to, u64 bytes) { return transfer_all(file, at, to, bytes, false); }

static bool add_page(Run *run, File *file) {
    u64 count = file->page_count;
    char **pages = count & (count - 1) ? file->pages : realloc(file->pages, (2 * count + 1) * sizeof(char *));
    if (!pages) return false;
    file->pages = pages;
    if (!count_memory(run, PAGE_BYTES) || !(pages[count] = map_zeros(PAGE_BYTES, false))) return false;
    file->page_count++;
    return true;
}

int try_write(Run *run, File *file, u64 at, const void *from, u64 bytes) {
    while (file->descriptor < 0 && file->page_count * PAGE_BYTES < at + bytes)
        if (!add_page(run, file)) return ENOMEM;
    int error = transfer_all(file, at, (char *)from, bytes, true);
    if (!error && at + bytes > file->size) STORE(file->size, at + bytes);
    return error;
}

void check_file(W *w, int error) {
    if (!error) return;
    if (error == ENOMEM) halt(w, OUT_OF_MEMORY);
    STORE(ARCHIVE->error, error);
    halt(w, ASKED);
}

void free_pages(Run *run, File *file, u64 kept) {
    for (; file->page_count > kept; ADD(run->memory_used, -(u64)PAGE_BYTES)) unmap_space(file->pages[--file->page_count], PAGE_BYTES);
}

int shorten(Run *run, File *file, u64 size) {
    STORE(file->size, size);
    free_pages(run, file, pieces_of(size, PAGE_BYTES));
    return file->descriptor < 0 ? 0 : set_size(file->descriptor, size);
}

void move_to_disk(W *w, File *file, int descriptor) {
    File moved = {.descriptor = descriptor};
    for (u64 at = 0; at < file->size; at += PAGE_BYTES)
        write_at(w, &moved, at, file->pages[at / PAGE_BYTES], least_of(PAGE_BYTES, file->size - at));
    STORE(file->descriptor, descriptor);
    free_pages(RUN, file, 0);
}
