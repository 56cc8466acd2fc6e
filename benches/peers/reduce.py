"""A Streaming reducer that adds up each word's counts."""

import sys
from itertools import groupby
from operator import itemgetter

rows = (line.split(b"\t") for line in sys.stdin.buffer)
for word, group in groupby(rows, key=itemgetter(0)):
    sys.stdout.buffer.write(b"%s\t%d\n" % (word, sum(int(row[1]) for row in group)))
