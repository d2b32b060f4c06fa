/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The source of each program, as kernels/meson.build puts it together. */

#pragma once

extern const char gst_cl_source_convolve[];
extern const char gst_cl_source_convolve_bytes_gpu[];
extern const char gst_cl_source_gradient_bytes_gpu[];
extern const char gst_cl_source_magnitude[];
extern const char gst_cl_source_threshold[];
