#include <criterion/criterion.h>

#include "base/rng.h"
#include "forkserver/capture.h"

Test(capture, keeps_the_same_head_and_tail_however_the_writes_fall)
{
	static uint8_t stream[5 * CAPTURE_BYTES], kept[CAPTURE_BYTES];
	struct rng rng = { 1 };
	for (size_t i = 0; i < sizeof stream; i++)
		stream[i] = (uint8_t)rng_next(&rng);

	for (int round = 0; round < 200; round++) {
		size_t total = rng_below(&rng, sizeof stream);
		size_t longest_write = (size_t)16 << rng_below(&rng, 13);
		uint32_t size = 0;
		for (size_t done = 0, step; done < total; done += step) {
			step = rng_below(&rng, longest_write);
			step = step < total - done ? step : total - done;
			capture_append(kept, &size, stream + done, step);
		}
		cr_assert_eq(size, total < CAPTURE_BYTES ? total : CAPTURE_BYTES);
		size_t half = size / 2;
		cr_assert_arr_eq(kept, stream, half);
		cr_assert_arr_eq(kept + half, stream + total - (size - half), size - half);
	}
}
