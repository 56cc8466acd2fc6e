//! Dividing a split among threads.

use howdah_fs::Path;
use howdah_splits::{FileSplit, Split};

/// Cuts `split` into about `count` pieces of equal length. `smallest_piece` says how finely a file
/// may be cut, or that it must stay whole.
pub(super) fn divide(
    split: &Split,
    count: usize,
    smallest_piece: impl Fn(&Path) -> Option<u64>,
) -> Option<Vec<Split>> {
    let target = split.len().div_ceil(count.max(1) as u64).max(1);
    let mut pieces = Vec::new();
    let (mut open, mut room) = (Vec::new(), target);
    for file in split.files() {
        let smallest = smallest_piece(&file.path).unwrap_or(u64::MAX);
        let mut rest = file.clone();
        loop {
            let wanted = room.max(smallest);
            let len = if rest.len.saturating_sub(wanted) >= smallest {
                wanted
            } else {
                rest.len
            };
            open.push(FileSplit {
                len,
                ..rest.clone()
            });
            (rest.start, rest.len) = (rest.start + len, rest.len - len);
            room = room.saturating_sub(len);
            if room == 0 {
                pieces.push(piece(std::mem::take(&mut open)));
                room = target;
            }
            if rest.len == 0 {
                break;
            }
        }
    }
    if !open.is_empty() {
        pieces.push(piece(open));
    }
    (pieces.len() > 1).then_some(pieces)
}

fn piece(files: Vec<FileSplit>) -> Split {
    <[FileSplit; 1]>::try_from(files).map_or_else(Split::Combined, |[file]| Split::File(file))
}
