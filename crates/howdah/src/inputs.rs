use howdah_conf::Configuration;
use howdah_fs::Path;
use howdah_task::Result;

/// The job's inputs in the order that they were given, for a job with a mapper for each:
/// `let [customers, orders] = input_paths(conf)?`. Any other number of them is an error.
pub fn input_paths<const N: usize>(conf: &Configuration) -> Result<[Path; N]> {
    howdah_splits::input_paths(conf)?.try_into().map_err(|given: Vec<Path>| {
        let given = given.len();
        format!("the job takes {N} inputs but was given {given}; each may be a directory or a quoted glob").into()
    })
}
