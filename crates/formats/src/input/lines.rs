//! Cutting a split's text into records.
//!
//! The split that starts a file reads its first record. Any other record is read by the split that
//! holds the delimiter before it (see [`Delimiter::width`]), however far the record runs on.

use std::io;

use howdah_conf::Configuration;

use super::delimiter::{Delimiter, Found};
use super::file::{SplitSource, record_limit, too_long};
use super::source::Source;
use crate::window::Window;
use crate::{Error, Result, keys};

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// How far before a split to start looking for a point that no delimiter straddles.
const FIRST_LOOK_BACK: u64 = 4 << 10;

/// The settings that shape text records.
#[derive(Clone)]
pub(super) struct LineSettings {
    pub(super) delimiter: Delimiter,
    /// Records at least this long, delimiter included, are skipped.
    skip_from: u64,
    /// Records longer than this, unless skipped, are an error.
    limit: usize,
}

impl LineSettings {
    pub(super) fn configured(conf: &Configuration) -> Result<Self> {
        let skip_from = match conf.get_i32(keys::MAX_LINE_LENGTH, i32::MAX)? {
            i32::MAX => u64::MAX,
            length @ 1.. => length as u64,
            length => {
                let problem = format!(
                    "is {length}, which would skip every line; unset it or make it positive"
                );
                return Err(Error::setting(keys::MAX_LINE_LENGTH, problem));
            }
        };
        Ok(Self {
            delimiter: Delimiter::configured(conf)?,
            skip_from,
            limit: record_limit(conf)?,
        })
    }
}

/// The text records of one split.
pub(super) struct Lines {
    window: Window<Source>,
    settings: LineSettings,
    /// Records that start at or after this stream offset belong to later splits.
    stop: u64,
    /// A record shorter than this needs no checks.
    plain_below: usize,
    /// Added to a stream offset, wrapping, to give a record's key.
    key_shift: u64,
    skipped: u64,
    /// The current record, which lies just behind the window, and its key.
    current: Found,
    offset: u64,
}

impl Lines {
    pub(super) fn open(split: &SplitSource, settings: &LineSettings) -> io::Result<Self> {
        let mut look_back = if settings.delimiter.overlaps_itself() {
            FIRST_LOOK_BACK
        } else {
            0
        };
        loop {
            let source = Source::text(split, look_back)?;
            let (origin, opens_file) = (source.origin(), source.opens_file());
            let mut lines = Self {
                window: Window::new(source, origin),
                settings: settings.clone(),
                stop: u64::MAX,
                plain_below: settings.skip_from.min(settings.limit as u64) as usize,
                key_shift: 0,
                skipped: 0,
                current: Found { text: 0, whole: 0 },
                offset: split.start(),
            };
            lines.fill()?;
            if split.start() == 0 {
                return Ok(lines);
            }
            if look_back == 0 || opens_file || lines.align()? {
                lines.skip_earlier_records(split.start())?;
                return Ok(lines);
            }
            look_back = look_back.saturating_mul(4);
        }
    }

    /// Moves to the next record. False at the end of the split.
    #[inline(always)]
    pub(super) fn advance(&mut self) -> io::Result<bool> {
        let start = self.window.position();
        if start != 0
            && start < self.stop
            && let Some(found) = self.settings.delimiter.find(self.window.unread(), false)
            && found.whole < self.plain_below
        {
            self.window.take(found.whole);
            (self.current, self.offset) = (found, start.wrapping_add(self.key_shift));
            return Ok(true);
        }
        self.advance_with_checks()
    }

    /// Takes the lines in the window, up to the first that needs more than a search for its LF.
    pub(super) fn take_plain(&mut self) -> &[u8] {
        let start = self.window.position();
        if start == 0 || !matches!(self.settings.delimiter, Delimiter::Newline) {
            return &[];
        }
        let room = self
            .stop
            .saturating_sub(start)
            .min(self.plain_below.saturating_sub(1) as u64);
        let unread = self.window.unread();
        let text = &unread[..unread.len().min(room as usize)];
        let text = &text[..memchr::memchr(b'\r', text).unwrap_or(text.len())];
        let length = memchr::memrchr(b'\n', text).map_or(0, |last| last + 1);
        self.offset = start.wrapping_add(self.key_shift);
        self.window.take(length)
    }

    /// The record that the last call of `advance` moved to.
    #[inline(always)]
    pub(super) fn record(&self) -> &[u8] {
        &self.window.taken(self.current.whole)[..self.current.text]
    }

    /// That record and the delimiter after it.
    #[inline(always)]
    pub(super) fn record_with_ending(&self) -> &[u8] {
        self.window.taken(self.current.whole)
    }

    /// Passes over the next record without keeping it, and returns the offset after it.
    pub(super) fn pass(&mut self) -> io::Result<Option<u64>> {
        let start = self.window.position();
        let found = self.scan(0, false)?;
        self.window.take(found.whole);
        Ok(Some(self.window.position()).filter(|&end| end > start))
    }

    /// Where the current record starts.
    #[inline(always)]
    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    /// Whether the offsets in the text are those in its file.
    pub(super) fn has_file_offsets(&self) -> bool {
        matches!(self.window.input(), Source::Plain { .. })
    }

    pub(super) fn settings(&self) -> &LineSettings {
        &self.settings
    }

    pub(super) fn skipped(&self) -> u64 {
        self.skipped
    }

    #[cold]
    fn advance_with_checks(&mut self) -> io::Result<bool> {
        loop {
            let start = self.window.position();
            if start >= self.stop {
                return Ok(false);
            }
            self.offset = start.wrapping_add(self.key_shift);
            let has_mark = start == 0
                && self.window.fill_to(UTF8_BOM.len())?
                && self.window.unread().starts_with(UTF8_BOM);
            self.note_end();
            let found = self.scan(self.plain_below + UTF8_BOM.len(), false)?;
            let dropped = self.window.position() - start;
            let mark = if has_mark && (dropped > 0 || found.text >= UTF8_BOM.len()) {
                UTF8_BOM.len()
            } else {
                0
            };
            let length = dropped + found.whole as u64 - mark as u64;
            self.window.take(found.whole);
            if length == 0 {
                return Ok(false);
            } else if length >= self.settings.skip_from {
                self.skipped += 1;
            } else if length > self.settings.limit as u64 {
                return Err(too_long(self.settings.limit));
            } else {
                self.current = Found {
                    text: found.text - mark,
                    whole: found.whole - mark,
                };
                return Ok(true);
            }
        }
    }

    /// Reads until the window holds the end of a record or of the stream. Once more than `keep`
    /// bytes of the record have been seen they are dropped, and only its rest is returned.
    /// With `within_split`, the end of the split is taken for the end of the record.
    fn scan(&mut self, keep: usize, within_split: bool) -> io::Result<Found> {
        let start = self.window.position();
        let (mut searched, mut at_end) = (0, false);
        loop {
            let unread = self.window.unread();
            if let Some(found) = self.settings.delimiter.find(&unread[searched..], at_end) {
                return Ok(Found {
                    text: searched + found.text,
                    whole: searched + found.whole,
                });
            }
            if at_end || (within_split && self.window.position() >= self.stop) {
                return Ok(Found {
                    text: unread.len(),
                    whole: unread.len(),
                });
            }
            searched = unread.len().saturating_sub(self.settings.delimiter.width());
            if self.window.position() - start + searched as u64 > keep as u64 {
                self.window.take(std::mem::take(&mut searched));
            }
            at_end = !self.fill()?;
        }
    }

    /// Moves to a point that no occurrence of the delimiter straddles. From there the delimiters
    /// found are those that a reader of the whole file finds. False if the split starts sooner.
    fn align(&mut self) -> io::Result<bool> {
        // The point is in the middle of the `2 * reach` bytes that are searched.
        let reach = self.settings.delimiter.width() - 1;
        loop {
            if !self.window.fill_to(2 * reach)?
                || self.is_past_start(self.window.position() + reach as u64)
            {
                return Ok(false);
            }
            match self
                .settings
                .delimiter
                .find(&self.window.unread()[..2 * reach], false)
            {
                Some(found) => self.window.take(found.whole - reach),
                None => {
                    self.window.take(reach);
                    return Ok(true);
                }
            };
        }
    }

    fn is_past_start(&self, offset: u64) -> bool {
        self.window
            .input()
            .start()
            .is_some_and(|start| offset > start)
    }

    /// Moves to the first record of a split that starts at `split_start` in its file.
    fn skip_earlier_records(&mut self, split_start: u64) -> io::Result<()> {
        let width = self.settings.delimiter.width() as u64;
        loop {
            let found = self.scan(0, true)?;
            self.window.take(found.whole);
            self.note_end();
            if found.text == found.whole {
                self.stop = 0;
                return Ok(());
            }
            if let Some(start) = self.window.input().start()
                && self.window.position() >= start + width
            {
                self.key_shift = split_start.wrapping_sub(start);
                return Ok(());
            }
        }
    }

    fn fill(&mut self) -> io::Result<bool> {
        let more = self.window.fill()?;
        self.note_end();
        Ok(more)
    }

    fn note_end(&mut self) {
        if let Some(end) = self.window.input().end() {
            self.stop = end.saturating_add(self.settings.delimiter.width() as u64);
        }
    }
}
