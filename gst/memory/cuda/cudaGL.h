/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* See cuda.h, which has its types too. */

#pragma once
