//! `-du` and `-count`.

use super::failure::Result;
use super::item::Item;
use super::{Arguments, Shell};

/// What a path and everything below it amount to.
#[derive(Default)]
pub(super) struct Summary {
    directories: u64,
    pub(super) files: u64,
    bytes: u64,
    /// Counting every replica.
    stored_bytes: u64,
}

impl Summary {
    pub(super) fn of(item: &Item) -> Result<Self> {
        let mut summary = Self::default();
        summary.add(item)?;
        Ok(summary)
    }

    fn add(&mut self, item: &Item) -> Result {
        let status = item.found()?;
        if status.is_dir() {
            self.directories += 1;
            return item
                .children()?
                .iter()
                .try_for_each(|child| self.add(child));
        }
        self.files += 1;
        self.bytes += status.len;
        self.stored_bytes += status.len * u64::from(status.replication.max(1));
        Ok(())
    }
}

/// A number, or for people Hadoop's `long2String`: `512`, `1 K`, `1.5 M`.
pub(super) fn size_text(size: i128, for_people: bool) -> String {
    let magnitude = size.unsigned_abs();
    if !for_people || magnitude < 1024 {
        return size.to_string();
    }
    let sign = if size < 0 { "-" } else { "" };
    let symbol = |power: u32| char::from(b"KMGTPE"[power as usize - 1]);
    let tenths = |power| (magnitude * 20 / 1024u128.pow(power)).div_ceil(2);
    let power = magnitude.ilog(1024);
    if magnitude.is_multiple_of(1024u128.pow(power)) {
        return format!("{sign}{} {}", magnitude >> (10 * power), symbol(power));
    }
    let power = power + u32::from(tenths(power) >= 10_240);
    format!(
        "{sign}{}.{} {}",
        tenths(power) / 10,
        tenths(power) % 10,
        symbol(power)
    )
}

pub(super) fn du(shell: &mut Shell, arguments: &Arguments) -> Result {
    let text = |size: u64| size_text(size.into(), arguments.has("-h"));
    let mut rows = Vec::new();
    shell.each_match(&arguments.operands_or_here(), |shell, item| {
        let entries = if item.is_dir() && !arguments.has("-s") {
            item.children()?
        } else {
            vec![item.clone()]
        };
        shell.each(&entries, |_, entry| {
            let summary = Summary::of(entry)?;
            rows.push((
                text(summary.bytes),
                text(summary.stored_bytes),
                entry.shown.clone(),
            ));
            Ok(())
        })
    })?;
    if arguments.has("-v") && !rows.is_empty() {
        rows.insert(
            0,
            (
                "SIZE".into(),
                "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS".into(),
                "FULL_PATH_NAME".into(),
            ),
        );
    }
    let (size_width, stored_width) = rows.iter().fold((0, 0), |widths, (size, stored, _)| {
        (size.len().max(widths.0), stored.len().max(widths.1))
    });
    rows.iter().try_for_each(|(size, stored, path)| {
        shell.print_line(
            format_args!("{size:size_width$}  {stored:stored_width$}  "),
            path,
        )
    })
}

pub(super) fn count(shell: &mut Shell, arguments: &Arguments) -> Result {
    const WIDTHS: [usize; 7] = [12, 15, 15, 15, 12, 12, 18];
    const HEADER: [&str; 7] = [
        "QUOTA",
        "REM_QUOTA",
        "SPACE_QUOTA",
        "REM_SPACE_QUOTA",
        "DIR_COUNT",
        "FILE_COUNT",
        "CONTENT_SIZE",
    ];
    let columns = match (arguments.has("-u"), arguments.has("-q")) {
        (true, _) => 0..4,
        (false, true) => 0..7,
        (false, false) => 4..7,
    };
    let print_row = |shell: &mut Shell, cells: [String; 7], path: &[u8]| {
        let row: String = columns
            .clone()
            .map(|column| format!("{:>1$} ", cells[column], WIDTHS[column]))
            .collect();
        shell.print_line(format_args!("{row}"), path)
    };
    let text = |number: i128| size_text(number, arguments.has("-h"));
    let quota = |limit: Option<u64>, used: u64| match limit.map(i128::from) {
        Some(limit) => (text(limit), text(limit - i128::from(used))),
        None => ("none".to_owned(), "inf".to_owned()),
    };
    if arguments.has("-v") {
        print_row(shell, HEADER.map(str::to_owned), b"PATHNAME")?;
    }
    shell.each_match(&arguments.operands, |shell, item| {
        let Summary {
            directories,
            files,
            bytes,
            stored_bytes,
        } = Summary::of(item)?;
        let limits = if columns.start == 0 {
            item.store.quotas(&item.path)?
        } else {
            (None, None)
        };
        let (names, names_left) = quota(limits.0, directories + files);
        let (space, space_left) = quota(limits.1, stored_bytes);
        let [directories, files, bytes] =
            [directories, files, bytes].map(|number| text(number.into()));
        print_row(
            shell,
            [
                names,
                names_left,
                space,
                space_left,
                directories,
                files,
                bytes,
            ],
            &item.shown,
        )
    })
}
