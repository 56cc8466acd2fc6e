//! Support for the benchmarks: the data of `cargo xtask bench`, and of the Criterion ones in `benches/`.

mod data;

pub use data::Data;

/// Criterion with short runs, so that the whole set takes minutes. Its options can lengthen them.
// A macro, so that the data generator builds without Criterion.
#[macro_export]
macro_rules! criterion {
    () => {
        ::criterion::Criterion::default()
            .sample_size(10)
            .warm_up_time(::std::time::Duration::from_millis(200))
            .measurement_time(::std::time::Duration::from_secs(1))
    };
}

/// At least `length` bytes of [`Data::Zipf`], the same on every run so that runs can be compared.
pub fn text(length: usize) -> Vec<u8> {
    let mut text = Vec::new();
    Data::Zipf
        .write(0, length as u64, &mut text)
        .expect("a vector takes every write");
    text
}
