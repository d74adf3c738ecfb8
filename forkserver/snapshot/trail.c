#include "forkserver/snapshot/trail.h"

#include "forkserver/shim.h"

static struct shim_run *run;
static struct shim_trail *trail; /* NULL if the run leaves none */
static uint64_t start_cycles;

static uint32_t elapsed(void)
{
	return (uint32_t)((__builtin_ia32_rdtsc() - start_cycles) >> SHIM_CYCLE_SHIFT);
}

void trail_start_run(size_t index)
{
	run = &shim_shared->runs[index];
	trail = shim_shared->wants_trails ? &shim_shared->trails[index] : NULL;
	if (trail)
		trail->count = trail->length = 0;
	start_cycles = __builtin_ia32_rdtsc();
}

static bool has_printed(int stream)
{
	return run->output[stream].size > shim_shared->preamble_size[stream];
}

static uint32_t point_of(const struct call *call)
{
	/* A small argument is a descriptor or a signal. Addresses vary from run to run. */
	unsigned long argument = (unsigned long)call->args[0];
	return (uint32_t)call->number << 16 |
	       (uint8_t)(argument < UINT8_MAX ? argument : UINT8_MAX) * 256U |
	       (has_printed(CAPTURE_OUT) ? SHIM_AFTER_OUT : 0) |
	       (has_printed(CAPTURE_ERR) ? SHIM_AFTER_ERR : 0);
}

static void note(uint32_t point)
{
	for (size_t i = 0; i < trail->count && i < SHIM_MAX_STEPS; i++)
		if (trail->steps[i].point == point)
			return;
	if (trail->count < SHIM_MAX_STEPS)
		trail->steps[trail->count++] = (struct shim_step){
			point, run->output[CAPTURE_OUT].size + run->output[CAPTURE_ERR].size,
			elapsed()
		};
}

const struct shim_cut *trail_pass(const struct call *call)
{
	if (trail)
		note(point_of(call));
	for (size_t i = 0; i < shim_shared->cut_count && i < SHIM_MAX_CUTS; i++)
		if (shim_shared->cuts[i].point == point_of(call))
			return &shim_shared->cuts[i];
	return NULL;
}

void trail_end_run(bool has_exited)
{
	run->time = elapsed();
	if (trail && has_exited)
		trail->length = run->time;
}
