//! The settings that formats and committers read.

/// The input format's class, under the new API.
pub const INPUT_FORMAT: &str = "mapreduce.job.inputformat.class";
/// The input format's class, under the old API.
pub const OLD_INPUT_FORMAT: &str = "mapred.input.format.class";
/// What ends a text record, instead of a newline.
pub const RECORD_DELIMITER: &str = "textinputformat.record.delimiter";
/// Text records of this many bytes or more, delimiter included, are skipped.
pub const MAX_LINE_LENGTH: &str = "mapreduce.input.linerecordreader.line.maxlength";
/// The most bytes that an input record may have.
pub const RECORD_LIMIT: &str = "howdah.input.record.max";
/// What parts a key from its value in key-value text input.
pub const KEY_VALUE_SEPARATOR: &str =
    "mapreduce.input.keyvaluelinerecordreader.key.value.separator";
/// The lines in each split of NLine input.
pub const LINES_PER_MAP: &str = "mapreduce.input.lineinputformat.linespermap";
/// The bytes in each record of fixed-length input.
pub const FIXED_RECORD_LENGTH: &str = "fixedlengthinputformat.record.length";

/// The output format's class, under the new API.
pub const OUTPUT_FORMAT: &str = "mapreduce.job.outputformat.class";
/// The output format's class, under the old API.
pub const OLD_OUTPUT_FORMAT: &str = "mapred.output.format.class";
/// The class of the format that lazy output wraps.
pub const LAZY_OUTPUT_FORMAT: &str = "mapreduce.output.lazyoutputformat.outputformat";
/// The job's output directory.
pub const OUTPUT_DIR: &str = "mapreduce.output.fileoutputformat.outputdir";
/// What text output puts between a key and its value.
pub const OUTPUT_SEPARATOR: &str = "mapreduce.output.textoutputformat.separator";
/// Whether output is compressed.
pub const COMPRESS: &str = "mapreduce.output.fileoutputformat.compress";
/// The class of the codec that compresses output.
pub const COMPRESS_CODEC: &str = "mapreduce.output.fileoutputformat.compress.codec";
/// What is compressed in SequenceFile output: `NONE`, `RECORD` or `BLOCK`.
pub const COMPRESS_TYPE: &str = "mapreduce.output.fileoutputformat.compress.type";
/// The key and value bytes that fill a block of a SequenceFile.
pub const SEQUENCE_BLOCK_SIZE: &str = "io.seqfile.compress.blocksize";
/// The level of gzip and deflate, by Hadoop's name for it, such as `BEST_SPEED`.
pub const ZLIB_LEVEL: &str = "zlib.compress.level";
/// The block size of bzip2, in units of 100 kB.
pub const BZIP2_BLOCK_SIZE: &str = "bzip2.compress.blocksize";
/// The level of zstd.
pub const ZSTD_LEVEL: &str = "io.compression.codec.zstd.level";

/// Whether a finished job's output gets a `_SUCCESS` file.
pub const MARK_SUCCESS: &str = "mapreduce.fileoutputcommitter.marksuccessfuljobs";
/// The algorithm of [`FileOutputCommitter`](crate::FileOutputCommitter): 1 or 2.
pub const COMMITTER_VERSION: &str = "mapreduce.fileoutputcommitter.algorithm.version";
/// Which start of the application master this is.
pub const APPLICATION_ATTEMPT: &str = "mapreduce.job.application.attempt.id";
