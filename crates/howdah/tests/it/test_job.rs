//! The helper for users' unit tests.

use howdah::prelude::*;
use howdah::testing::TestJob;

#[test]
fn typed_records_go_in_and_come_out() {
    let job = TestJob::new(|_| {
        let swapped = map_records::<String, u8, _, _>(|name, age, out| out.emit((age, true), name));
        Ok(swapped.sorted())
    });
    let job = job.records([("ann", 200u8)]).records([("bo", 7u8)]);
    let expected = [
        ((7, true), "bo".to_owned()),
        ((200, true), "ann".to_owned()),
    ];
    assert_eq!(job.collect::<(u8, bool), String>().unwrap(), expected);

    let message = job
        .records([("old", u64::MAX)])
        .run()
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("cannot write the test's records"),
        "{message}"
    );
}

#[test]
fn settings_files_counters_and_named_outputs_are_there() {
    let job = TestJob::new(|conf| {
        let greeting = conf.require("greeting")?;
        let greet = map_text(move |name, out| {
            let mark = out.context().cache_text("mark")?;
            out.count("People", "Greeted", 1);
            out.write_to("names", name, ())?;
            out.emit(format!("{greeting} {name}{mark}"), ())
        });
        Ok(greet.from_paths([Path::new("guests")?]).map_only())
    });
    assert!(job.run().unwrap_err().to_string().contains("greeting"));
    let job = job
        .set("greeting", "hello")
        .cache_file("mark", "!")
        .file("guests", "ann\nbo");
    let output = job.run().unwrap();
    assert_eq!(output.text(), "hello ann!\nhello bo!\n");
    assert_eq!(output.text_of("names"), "ann\nbo\n");
    assert_eq!(output.counters.get("People", "Greeted"), Some(2));
}

#[test]
fn a_job_of_two_inputs_refuses_any_other_number() {
    let job = TestJob::new(|conf| {
        let [_, second] = input_paths(conf)?;
        Ok(map_text(|line, out| out.emit(line, ()))
            .from_paths([second])
            .sorted())
    });
    let job = job.input("first").input("second");
    assert_eq!(job.run().unwrap().text(), "second\n");
    let message = job.input("third").run().unwrap_err().to_string();
    assert!(
        message.contains("takes 2 inputs but was given 3"),
        "{message}"
    );
}
