//! When a ticket is renewed, and the thread that waits for that.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, SystemTime};

use super::Source;

/// The share of a ticket's life after which it is renewed, as in Hadoop.
const RENEWAL_POINT: f64 = 0.8;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// Bounds how late a machine that has slept, or a cache that `kinit` has refilled, is noticed.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// A ticket's times.
#[derive(Clone, Copy)]
pub(crate) struct Validity {
    pub start: SystemTime,
    pub end: SystemTime,
    pub renewable_until: SystemTime,
}

impl Validity {
    fn renewal_time(self) -> SystemTime {
        let life = self.end.duration_since(self.start).unwrap_or_default();
        self.start + life.mul_f64(RENEWAL_POINT)
    }

    /// How long to wait before looking again. An overdue renewal is tried ever sooner as the
    /// ticket's end nears, and ever later once that has passed.
    fn pause(self, now: SystemTime) -> Duration {
        let overdue = |_| {
            let from_end = self.end.duration_since(now);
            (from_end.unwrap_or_else(|past| past.duration()) / 2).max(SHORTEST_PAUSE)
        };
        let until_due = self.renewal_time().duration_since(now);
        until_due.unwrap_or_else(overdue).min(LONGEST_PAUSE)
    }
}

/// Keeps the ticket fresh until the result is dropped. A renewal that fails is not reported: the
/// ticket is still good, and once it is not, its next use says so.
pub(super) fn start(source: Source) -> Sender<()> {
    let (stop_on_drop, stopped) = mpsc::channel();
    std::thread::spawn(move || {
        let ticket = || source.library.validity(&source.cache);
        let pause = || ticket().map_or(SHORTEST_PAUSE, |ticket| ticket.pause(SystemTime::now()));
        while stopped.recv_timeout(pause()) == Err(RecvTimeoutError::Timeout) {
            if let Some(due) = ticket().filter(|it| it.renewal_time() <= SystemTime::now()) {
                source.renew(due);
            }
        }
        source.log_out();
    });
    stop_on_drop
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_is_due_at_four_fifths_of_its_whole_life() {
        let at = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        let ticket = Validity {
            start: at(1000),
            end: at(2000),
            renewable_until: at(0),
        };
        assert_eq!(ticket.renewal_time(), at(1800));
        for (now, pause) in [
            (1000, 60),
            (1790, 10),
            (1801, 60),
            (1980, 10),
            (2000, 1),
            (2040, 20),
        ] {
            assert_eq!(ticket.pause(at(now)).as_secs(), pause, "at {now}");
        }
    }
}
