"""A Streaming mapper that gives each word a count of one."""

import sys

for line in sys.stdin.buffer:
    sys.stdout.buffer.writelines(word + b"\t1\n" for word in line.split())
