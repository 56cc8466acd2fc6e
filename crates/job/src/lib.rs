//! MapReduce jobs: ids, counters, submission and the client protocol.
