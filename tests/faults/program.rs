//! The jobs that the fault tests run: `fault-program MODE [generic options] IN... OUT`.
//! `fault-program peak COMMAND...` measures a command's memory instead.

use std::ffi::OsString;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use howdah::prelude::*;

/// Dresses each key in the words of a cache file and of a file in a cache archive.
struct Dress([String; 2]);

impl Mapper for Dress {
    type InKey = i64;
    type InValue = String;
    type Key = String;
    type Value = u32;

    fn setup(context: &TaskContext) -> Result<Self> {
        Ok(Dress([
            context.cache_text("prefix")?,
            context.cache_text("bundle/suffix")?,
        ]))
    }

    fn map(&mut self, _: i64, line: &str, out: &mut Output<String, u32>) -> Result {
        let (key, number) = line.split_once(' ').ok_or("expected a key and a number")?;
        let (number, [prefix, suffix]) = (number.parse::<u32>()?, &self.0);
        if number % 100 == 0 {
            out.write_to("round/numbers", number, ())?;
        }
        out.emit(format!("{prefix}{key}{suffix}"), number)
    }
}

fn report(_: &Configuration) -> Result<Definition> {
    Ok(map_with::<Dress>()
        .sort_values()
        .reduce(|key, numbers, out| {
            let numbers: Vec<_> = numbers.collect();
            out.write_to("counts", key, numbers.len())?;
            out.emit(key, format!("{numbers:?}"))
        }))
}

/// Every line is a value of one key. Gives how many there were, and their bytes.
fn one_key(conf: &Configuration) -> Result<Definition> {
    let mut lines = map_lines(|line, out| out.emit("all", line));
    if conf.get_bool("sorted", false)? {
        lines = lines.sort_values();
    }
    Ok(lines.reduce(|_, lines, out| {
        let (count, bytes) = lines.fold((0, 0), |(count, bytes), line| {
            (count + 1, bytes + line.len())
        });
        out.emit(count as u64, bytes)
    }))
}

fn count(_: &Configuration) -> Result<Definition> {
    let lines = map_text(|line, out| match out.context().conf().contains("panic") {
        true => panic!("as asked"),
        false => out.emit(line, 1u64),
    });
    Ok(lines.sum().sorted())
}

/// Runs a job for each output at once, and prints how each ended.
fn together(driver: &Driver, input: &OsString, outputs: &[OsString]) {
    thread::scope(|scope| {
        for output in outputs {
            scope.spawn(move || {
                match driver
                    .job_on("count", &[input, output])
                    .and_then(|job| driver.run(job))
                {
                    Ok(_) => println!("won"),
                    Err(error) => println!("{error}"),
                }
            });
        }
    });
}

/// Runs jobs that succeed, panic, are killed and are refused. Each must leave no thread. Prints the
/// process's descriptors and resident kilobytes after the first few, and after a thousand more.
fn repeat(driver: &Driver, paths: &[OsString]) -> Result {
    /// This one, and the one that listens for signals.
    const LASTING_THREADS: usize = 2;
    const PATIENCE: Duration = Duration::from_secs(300);

    let entries = |directory| fs::read_dir(directory).map(Iterator::count);
    for round in 0..=1040 {
        let mut job = driver.job_on("count", paths)?;
        match round % 8 {
            0 => assert!(driver.run(job.set("panic", true).clone()).is_err()),
            1 => assert!(
                driver
                    .run(job.add_input(&Path::new("absent")?)?.clone())
                    .is_err()
            ),
            2 => {
                let running = driver.submit(job)?;
                running.kill()?;
                if running.wait_for_completion().is_ok() {
                    fs::remove_dir_all(&paths[1])?;
                }
            }
            _ => {
                driver.run(job)?;
                fs::remove_dir_all(&paths[1])?;
            }
        }
        // A job's thread ends just after it has woken its waiter.
        let start = Instant::now();
        while entries("/proc/self/task")? > LASTING_THREADS {
            assert!(start.elapsed() < PATIENCE, "a thread outlives its job");
            thread::sleep(Duration::from_micros(200));
        }
        if round % 1000 == 40 {
            let status = fs::read_to_string("/proc/self/status")?;
            let resident = status
                .split_whitespace()
                .skip_while(|word| *word != "RssAnon:")
                .nth(1);
            let descriptors = entries("/proc/self/fd")?;
            println!("{descriptors} {}", resident.ok_or("no RssAnon")?);
        }
    }
    Ok(())
}

/// Runs a command, and prints the most kilobytes that it held.
#[allow(unsafe_code)]
fn peak(program: &OsString, args: &[OsString]) {
    let status = Command::new(program).args(args).status().unwrap();
    assert!(status.success(), "{status}");
    // SAFETY: the structure is only integers, and the call writes one of them.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    println!("{}", usage.ru_maxrss);
}

fn main() {
    // Huge pages would make the memory of this process, and of its children, depend on the machine.
    rustix::thread::disable_transparent_huge_pages(true).unwrap();
    if let [_, mode, program, args @ ..] = &Vec::from_iter(std::env::args_os())[..]
        && mode == "peak"
    {
        return peak(program, args);
    }
    let jobs = Registry::new()
        .with("report", report)
        .with("one-key", one_key)
        .with("count", count);
    howdah::main_with(jobs, |driver, args| {
        let (mode, paths) = args.split_first().ok_or("name a mode")?;
        match &*mode.to_string_lossy() {
            "together" => together(driver, &paths[0], &paths[1..]),
            "repeat" => repeat(driver, paths)?,
            job => drop(driver.run(driver.job_on(job, paths)?)?),
        }
        Ok(())
    })
}
