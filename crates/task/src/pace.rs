use std::time::{Duration, Instant};

const TARGET: Duration = Duration::from_millis(2);
const MAX_STRIDE: u32 = 512;

/// Tells a per-record loop when to report progress and look for a kill: after every record if
/// records are slow, and too seldom to cost anything if they are fast.
pub(crate) struct Pace {
    left: u32,
    stride: u32,
    last: Instant,
}

impl Pace {
    pub(crate) fn new() -> Pace {
        Pace {
            left: 1,
            stride: 1,
            last: Instant::now(),
        }
    }

    #[inline(always)]
    pub(crate) fn is_due(&mut self) -> bool {
        self.left -= 1;
        self.left == 0 && self.restart()
    }

    #[cold]
    fn restart(&mut self) -> bool {
        let now = Instant::now();
        self.stride = if now - self.last < TARGET {
            (self.stride * 2).min(MAX_STRIDE)
        } else {
            1
        };
        (self.left, self.last) = (self.stride, now);
        true
    }
}
