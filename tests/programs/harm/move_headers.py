"""Moves a library's program headers to the end of its file, as patchelf may.

Usage: move_headers.py mapped|unmapped IN OUT. With `mapped` they get a segment of their own.
"""
import struct
import sys

place, source, target = sys.argv[1:]
data = bytearray(open(source, "rb").read())
(offset,) = struct.unpack_from("<Q", data, 32)
size, count = struct.unpack_from("<HH", data, 54)
headers = data[offset:offset + size * count]
data[offset:offset + size * count] = b"X" * len(headers)
data += bytes(-len(data) % 4096 + (1 << 20))
if place == "mapped":
    count += 1
    headers += struct.pack("<IIQQQQQQ", 1, 4, len(data), 1 << 23, 1 << 23, size * count, size * count, 4096)
struct.pack_into("<Q", data, 32, len(data))
struct.pack_into("<H", data, 56, count)
open(target, "wb").write(data + headers)
