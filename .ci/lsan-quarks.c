/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GLib abandons its table of quarks, on purpose, each time that it outgrows it.
 * A suppression would need stack traces through GLib, which make the tests ten
 * times slower. So this is linked in, and knows a new table by two signs: the
 * present one is exactly full, and the block is one step larger. */

#include <stdbool.h>
#include <stddef.h>

#define QUARKS_PER_STEP 2048
#define STEP_BYTES (QUARKS_PER_STEP * sizeof (char *))

/* Weak, as Meson's own probes are linked without the sanitizer or GLib. */
__attribute__ ((weak)) void __lsan_ignore_object (const void *block);
__attribute__ ((weak)) const char *g_quark_to_string (unsigned quark);
void __sanitizer_malloc_hook (const void *block, size_t size);

/* g_quark_to_string() neither locks nor allocates. Quark 0 has no string. */
static bool
quark_count_is (unsigned count)
{
  if (count == 0)
    return !g_quark_to_string (1);
  return g_quark_to_string (count - 1) && !g_quark_to_string (count);
}

void
__sanitizer_malloc_hook (const void *block, size_t size)
{
  if (g_quark_to_string && size > 0 && size % STEP_BYTES == 0 &&
      quark_count_is ((size / STEP_BYTES - 1) * QUARKS_PER_STEP))
    __lsan_ignore_object (block);
}
