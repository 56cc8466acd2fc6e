//! The counters that Hadoop defines, with its names, order and labels.

/// A counter with a fixed group and name.
pub trait Counter: Copy {
    /// The group's name; for Hadoop's own counters, a Java class name.
    const GROUP: &'static str;

    /// The counter's name within its group.
    fn name(self) -> &'static str;
}

/// How a built-in group is printed.
pub(super) struct Group {
    pub(super) name: &'static str,
    pub(super) label: &'static str,
    /// Names and labels, in Hadoop's order.
    pub(super) counters: &'static [(&'static str, &'static str)],
}

pub(super) fn find(name: &str) -> Option<&'static Group> {
    GROUPS.iter().find(|group| group.name == name)
}

static GROUPS: [Group; 5] = [
    FileSystemCounter::DESCRIPTION,
    JobCounter::DESCRIPTION,
    TaskCounter::DESCRIPTION,
    InputCounter::DESCRIPTION,
    OutputCounter::DESCRIPTION,
];

macro_rules! counter_group {
    (
        $(#[$doc:meta])* $type:ident, $group:literal, $group_label:literal,
        { $($variant:ident = $name:literal, $label:literal;)+ }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $(#[doc = concat!("`", $name, "`, printed as \"", $label, "\".")] $variant,)+
        }

        impl $type {
            /// Every counter of the group. A counter's index is its ordinal in Hadoop.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            const DESCRIPTION: Group =
                Group { name: $group, label: $group_label, counters: &[$(($name, $label)),+] };
        }

        impl Counter for $type {
            const GROUP: &'static str = $group;

            fn name(self) -> &'static str {
                Self::DESCRIPTION.counters[self as usize].0
            }
        }
    };
}

// The trailing spaces in some labels are Hadoop's, and scripts match on them.
counter_group!(
    /// What the engine counts in every task.
    TaskCounter, "org.apache.hadoop.mapreduce.TaskCounter", "Map-Reduce Framework", {
    MapInputRecords = "MAP_INPUT_RECORDS", "Map input records";
    MapOutputRecords = "MAP_OUTPUT_RECORDS", "Map output records";
    MapSkippedRecords = "MAP_SKIPPED_RECORDS", "Map skipped records";
    MapOutputBytes = "MAP_OUTPUT_BYTES", "Map output bytes";
    MapOutputMaterializedBytes = "MAP_OUTPUT_MATERIALIZED_BYTES", "Map output materialized bytes";
    SplitRawBytes = "SPLIT_RAW_BYTES", "Input split bytes";
    CombineInputRecords = "COMBINE_INPUT_RECORDS", "Combine input records";
    CombineOutputRecords = "COMBINE_OUTPUT_RECORDS", "Combine output records";
    ReduceInputGroups = "REDUCE_INPUT_GROUPS", "Reduce input groups";
    ReduceShuffleBytes = "REDUCE_SHUFFLE_BYTES", "Reduce shuffle bytes";
    ReduceInputRecords = "REDUCE_INPUT_RECORDS", "Reduce input records";
    ReduceOutputRecords = "REDUCE_OUTPUT_RECORDS", "Reduce output records";
    ReduceSkippedGroups = "REDUCE_SKIPPED_GROUPS", "Reduce skipped groups";
    ReduceSkippedRecords = "REDUCE_SKIPPED_RECORDS", "Reduce skipped records";
    SpilledRecords = "SPILLED_RECORDS", "Spilled Records";
    ShuffledMaps = "SHUFFLED_MAPS", "Shuffled Maps ";
    FailedShuffle = "FAILED_SHUFFLE", "Failed Shuffles";
    MergedMapOutputs = "MERGED_MAP_OUTPUTS", "Merged Map outputs";
    GcTimeMillis = "GC_TIME_MILLIS", "GC time elapsed (ms)";
    CpuMilliseconds = "CPU_MILLISECONDS", "CPU time spent (ms)";
    PhysicalMemoryBytes = "PHYSICAL_MEMORY_BYTES", "Physical memory (bytes) snapshot";
    VirtualMemoryBytes = "VIRTUAL_MEMORY_BYTES", "Virtual memory (bytes) snapshot";
    CommittedHeapBytes = "COMMITTED_HEAP_BYTES", "Total committed heap usage (bytes)";
    MapPhysicalMemoryBytesMax = "MAP_PHYSICAL_MEMORY_BYTES_MAX", "Peak Map Physical memory (bytes)";
    MapVirtualMemoryBytesMax = "MAP_VIRTUAL_MEMORY_BYTES_MAX", "Peak Map Virtual memory (bytes)";
    ReducePhysicalMemoryBytesMax = "REDUCE_PHYSICAL_MEMORY_BYTES_MAX", "Peak Reduce Physical memory (bytes)";
    ReduceVirtualMemoryBytesMax = "REDUCE_VIRTUAL_MEMORY_BYTES_MAX", "Peak Reduce Virtual memory (bytes)";
});

counter_group!(
    /// What a cluster's application master counts for the whole job.
    JobCounter, "org.apache.hadoop.mapreduce.JobCounter", "Job Counters ", {
    FailedMaps = "NUM_FAILED_MAPS", "Failed map tasks";
    FailedReduces = "NUM_FAILED_REDUCES", "Failed reduce tasks";
    KilledMaps = "NUM_KILLED_MAPS", "Killed map tasks";
    KilledReduces = "NUM_KILLED_REDUCES", "Killed reduce tasks";
    LaunchedMaps = "TOTAL_LAUNCHED_MAPS", "Launched map tasks";
    LaunchedReduces = "TOTAL_LAUNCHED_REDUCES", "Launched reduce tasks";
    OtherLocalMaps = "OTHER_LOCAL_MAPS", "Other local map tasks";
    DataLocalMaps = "DATA_LOCAL_MAPS", "Data-local map tasks";
    RackLocalMaps = "RACK_LOCAL_MAPS", "Rack-local map tasks";
    SlotsMillisMaps = "SLOTS_MILLIS_MAPS", "Total time spent by all maps in occupied slots (ms)";
    SlotsMillisReduces = "SLOTS_MILLIS_REDUCES", "Total time spent by all reduces in occupied slots (ms)";
    FallowSlotsMillisMaps = "FALLOW_SLOTS_MILLIS_MAPS", "Total time spent by all maps waiting after reserving slots (ms)";
    FallowSlotsMillisReduces = "FALLOW_SLOTS_MILLIS_REDUCES", "Total time spent by all reduces waiting after reserving slots (ms)";
    LaunchedUberTasks = "TOTAL_LAUNCHED_UBERTASKS", "TOTAL_LAUNCHED_UBERTASKS";
    UberSubmaps = "NUM_UBER_SUBMAPS", "NUM_UBER_SUBMAPS";
    UberSubreduces = "NUM_UBER_SUBREDUCES", "NUM_UBER_SUBREDUCES";
    FailedUberTasks = "NUM_FAILED_UBERTASKS", "NUM_FAILED_UBERTASKS";
    TasksAskedToPreempt = "TASKS_REQ_PREEMPT", "Tasks that have been asked to preempt";
    Checkpoints = "CHECKPOINTS", "Number of checkpoints reported";
    CheckpointBytes = "CHECKPOINT_BYTES", "Total amount of bytes in checkpoints";
    CheckpointTime = "CHECKPOINT_TIME", "Total time spent checkpointing (ms)";
    MillisMaps = "MILLIS_MAPS", "Total time spent by all map tasks (ms)";
    MillisReduces = "MILLIS_REDUCES", "Total time spent by all reduce tasks (ms)";
    VcoresMillisMaps = "VCORES_MILLIS_MAPS", "Total vcore-milliseconds taken by all map tasks";
    VcoresMillisReduces = "VCORES_MILLIS_REDUCES", "Total vcore-milliseconds taken by all reduce tasks";
    MbMillisMaps = "MB_MILLIS_MAPS", "Total megabyte-milliseconds taken by all map tasks";
    MbMillisReduces = "MB_MILLIS_REDUCES", "Total megabyte-milliseconds taken by all reduce tasks";
});

counter_group!(
    /// What is counted for each file system. In [`Counters`](crate::Counters) the name follows
    /// the upper-case scheme and an underscore: `HDFS_BYTES_READ`.
    FileSystemCounter, "org.apache.hadoop.mapreduce.FileSystemCounter", "File System Counters", {
    BytesRead = "BYTES_READ", "Number of bytes read";
    BytesWritten = "BYTES_WRITTEN", "Number of bytes written";
    ReadOps = "READ_OPS", "Number of read operations";
    LargeReadOps = "LARGE_READ_OPS", "Number of large read operations";
    WriteOps = "WRITE_OPS", "Number of write operations";
    BytesReadErasureCoded = "BYTES_READ_EC", "Number of bytes read erasure-coded";
});

counter_group!(
    /// What is counted for file input formats.
    InputCounter, "org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter", "File Input Format Counters ", {
    BytesRead = "BYTES_READ", "Bytes Read";
});

counter_group!(
    /// What is counted for file output formats.
    OutputCounter, "org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter", "File Output Format Counters ", {
    BytesWritten = "BYTES_WRITTEN", "Bytes Written";
});
