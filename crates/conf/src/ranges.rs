use std::fmt;
use std::ops::RangeInclusive;

use crate::parse;

/// A set of numbers written like `0-2,5,10-`, as in `mapreduce.task.profile.maps`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IntegerRanges(Vec<RangeInclusive<i32>>);

impl IntegerRanges {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let bound = |text, open| match parse::trim(text) {
            "" => Some(open),
            number if number.starts_with('-') => None,
            number => parse::decimal(number),
        };
        let range = |item| {
            let (start, end) = match str::split_once(item, '-') {
                Some((start, end)) => (bound(start, 0)?, bound(end, i32::MAX)?),
                None => (bound(item, 0)?, bound(item, 0)?),
            };
            (start <= end).then_some(start..=end)
        };
        text.split(',')
            .filter(|item| !item.is_empty())
            .map(range)
            .collect::<Option<_>>()
            .map(Self)
    }

    /// Whether any of the ranges holds `number`.
    pub fn contains(&self, number: i32) -> bool {
        self.0.iter().any(|range| range.contains(&number))
    }

    /// The ranges, as written.
    pub fn ranges(&self) -> &[RangeInclusive<i32>] {
        &self.0
    }
}

impl fmt::Display for IntegerRanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, range) in self.0.iter().enumerate() {
            let comma = if index == 0 { "" } else { "," };
            write!(f, "{comma}{}-{}", range.start(), range.end())?;
        }
        Ok(())
    }
}
