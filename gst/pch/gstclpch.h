/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Precompiled with -Db_pch=true, which clang-tidy and clangd cannot follow. */

#include <gst/video/video.h>
