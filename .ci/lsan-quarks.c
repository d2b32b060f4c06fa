/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GLib abandons its table of quarks, on purpose, each time that it outgrows it.
 * A suppression would need stack traces through GLib, which make the tests ten
 * times slower, so this is linked in to excuse the tables by their size. */

#include <stddef.h>

#define TABLE_STEP (2048 * sizeof (char *))
#define LARGEST_TABLE (3 * TABLE_STEP)

/* Weak, as Meson's own probes are linked without the sanitizer. */
__attribute__ ((weak)) void __lsan_ignore_object (const void *block);
void __sanitizer_malloc_hook (const void *block, size_t size);

void
__sanitizer_malloc_hook (const void *block, size_t size)
{
  if (size > 0 && size <= LARGEST_TABLE && size % TABLE_STEP == 0)
    __lsan_ignore_object (block);
}
