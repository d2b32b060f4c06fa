# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes an H.264 byte stream for the stand-in decoder, which needs only the
headers to be real."""

import sys
from pathlib import Path

COLUMNS, ROWS, FRAMES = 6, 4, 40


def golomb(*numbers: int) -> str:
    codes = [f"{number + 1:b}" for number in numbers]
    return "".join("0" * (len(code) - 1) + code for code in codes)


def unit(header: int, bits: str) -> bytes:
    bits += "1"
    bits += "0" * (-len(bits) % 8)
    payload = int(bits, 2).to_bytes(len(bits) // 8, "big")
    return bytes([0, 0, 0, 1, header]) + payload


def main() -> None:
    baseline_level_3 = f"{66:08b}{0xc0:08b}{30:08b}"
    sequence = unit(0x67, baseline_level_3 + golomb(0, 0, 2, 1) + "0"
                    + golomb(COLUMNS - 1, ROWS - 1) + "1100")
    picture = unit(0x68, golomb(0, 0) + "00" + golomb(0, 0, 0) + "000"
                   + golomb(0, 0, 0) + "000")
    # Key frames, which differ in their idr_pic_id.
    frames = [unit(0x65, golomb(0, 7, 0) + "0000" + golomb(number) + "00"
                   + golomb(0) + "1" * 64) for number in range(FRAMES)]
    Path(sys.argv[1]).write_bytes(b"".join([sequence, picture, *frames]))


if __name__ == "__main__":
    main()
