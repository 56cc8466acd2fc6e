//! A piece of gzip or zlib is deflate blocks that end on a byte, then its text's checksum and length.

use flate2::FlushCompress;
use zlib_rs::{adler32, crc32};

use super::Joint;
use crate::compress::with_room;
use crate::{Codec, Error};

const ZLIB_HEADER: &[u8] = &[0x78, 0x9c];
/// No name, no time, and an unknown system.
const GZIP_HEADER: &[u8] = &[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const EMPTY_LAST_BLOCK: [u8; 2] = [3, 0];

pub(super) fn compress(
    codec: Codec,
    deflater: &mut flate2::Compress,
    input: &[u8],
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    deflater.reset();
    loop {
        let rest = &input[deflater.total_in() as usize..];
        (deflater.compress_vec(rest, with_room(output), FlushCompress::Sync))
            .map_err(|error| Error::library(codec, error))?;
        // The flush is complete once the library leaves room unused.
        if deflater.total_in() == input.len() as u64 && output.len() < output.capacity() {
            break;
        }
    }
    output.extend(checksum(codec, input).to_le_bytes());
    output.extend((input.len() as u64).to_le_bytes());
    Ok(())
}

fn checksum(codec: Codec, text: &[u8]) -> u32 {
    match codec {
        Codec::Gzip => crc32::crc32(0, text),
        _ => adler32::adler32(1, text),
    }
}

pub(super) struct Stream {
    codec: Codec,
    checksum: u32,
    text_len: u64,
}

impl Stream {
    pub(super) fn start(codec: Codec, output: &mut Vec<u8>) -> Stream {
        output.extend(match codec {
            Codec::Gzip => GZIP_HEADER,
            _ => ZLIB_HEADER,
        });
        Stream {
            codec,
            checksum: checksum(codec, &[]),
            text_len: 0,
        }
    }
}

impl Joint for Stream {
    fn join(&mut self, piece: &[u8], output: &mut Vec<u8>) -> Option<()> {
        let (piece, len) = piece.split_last_chunk()?;
        let (blocks, checksum) = piece.split_last_chunk()?;
        let (len, checksum) = (u64::from_le_bytes(*len), u32::from_le_bytes(*checksum));
        self.checksum = match self.codec {
            Codec::Gzip => crc32::crc32_combine(self.checksum, checksum, len),
            _ => adler32::adler32_combine(self.checksum, checksum, len),
        };
        self.text_len = self.text_len.checked_add(len)?;
        output.extend_from_slice(blocks);
        Some(())
    }

    fn end(&mut self, output: &mut Vec<u8>) {
        output.extend(EMPTY_LAST_BLOCK);
        if self.codec == Codec::Gzip {
            output.extend(self.checksum.to_le_bytes());
            output.extend((self.text_len as u32).to_le_bytes());
        } else {
            output.extend(self.checksum.to_be_bytes());
        }
    }
}
