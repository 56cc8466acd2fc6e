//! Hadoop Streaming: mappers and reducers that are child processes.
