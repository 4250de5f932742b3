/* Work that the workers share between slices, and its memory. */

enum { SHARED_STATES = 1 << 13 };

/* Unlike the run's regions these move as they grow, so they take little address space. */
void refit(W *w, Region *region, u64 bytes) {
    if (bytes > region->reserved) {
        Region larger;
        if (!reserve(&larger, 8 * bytes, false)) halt(w, OUT_OF_MEMORY);
        if (!extend(RUN, &larger, bytes)) release(&larger), halt(w, OUT_OF_MEMORY);
        if (region->charged) memcpy(larger.base, region->base, region->charged);
        drop_region(RUN, region);
        *region = larger;
    }
    need(w, region, bytes);
}

void drop_region(Run *run, Region *region) {
    ADD(run->memory_used, -region->charged);
    release(region);
    *region = (Region){NULL, 0, 0};
}

void drop_scratch(Run *run) {
    Archive *archive = run->slices.archive;
    for (Scratch *it = archive->scratch; it < archive->scratch + run->worker_count; it++)
        for (Region *region = &it->bytes; region <= &it->cache; region++) drop_region(run, region);
    drop_region(run, &archive->entries);
    drop_region(run, &archive->repeated);
}

static void take_jobs(W *w, void *unused) {
    (void)unused;
    Archive *archive = ARCHIVE;
    for (u64 index; !LOAD(archive->has_failed) && (index = ADD(archive->job_cursor, 1)) < archive->job_count;)
        archive->job(w, index);
}

static void work_on_jobs(W *w) {
    start_work(w);
    if (!attempt(w, take_jobs, NULL)) STORE(ARCHIVE->has_failed, true);
    stop_work(w);
}

/* Each worker takes its jobs in their order. `states` says how much work they are in all. */
void run_jobs(W *w, Job *job, void *argument, u64 count, u64 states) {
    Archive *archive = ARCHIVE;
    if (!count) return;
    archive->job = job;
    archive->argument = argument;
    archive->job_count = count;
    archive->job_cursor = archive->has_failed = 0;
    share_task(RUN, work_on_jobs, states < SHARED_STATES ? 1 : (u32)least_of(count, RUN->worker_count));
    if (archive->has_failed) rt_fail(w);
}

/* For what the host calls. If it is false the run has halted, or the archive has an error. */
bool guarded(Run *run, void (*work)(W *, void *), void *argument) { return attempt(&run->workers->hot, work, argument); }
