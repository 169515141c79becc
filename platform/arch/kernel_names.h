/* The kernels of spot-roofs whose rows a platform file may keep after it was cut down by hand, as a regular
 * expression. Files travel, so it is the same on every processor. A whole measurement may name any kernel. */
#pragma once

#define KNOWN_KERNEL_NAMES "(scalar|simd|sse|avx2|avx512)(fma)?"
