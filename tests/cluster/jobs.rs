//! Jobs give on YARN what they give on the local runner.

use std::fs;
use std::process::Command;

use howdah_tests::cluster::{
    Submitter, Workspace, assert_holds, home, job_command, map_outputs, numbered_lines, site,
    sorted_lines, wait_for,
};
use howdah_tests::gate::GatedJob;
use howdah_tests::{howdah, jar, java, run};

const TWO_REDUCES: &str = "-Dmapreduce.job.reduces=2";
const TASK_COUNTERS: &str = "org.apache.hadoop.mapreduce.TaskCounter";

fn stock(job: &str, args: &[&str]) -> Command {
    let mut command = howdah();
    command.args(["run", job]).args(args);
    command
}

#[test]
fn word_count_is_reported_by_howdah_and_by_hadoop() {
    let workspace = Workspace::with_input(&numbered_lines(2, 5000));
    let input = workspace.uri("in");
    let ended = workspace
        .run_on_both(|runner, output| stock("wordcount", &[runner, TWO_REDUCES, &input, output]));
    let job = ended.job();
    assert_eq!(ended.counter("Map input records"), 9999);
    assert!(!workspace.has_staging(&job));

    let status = [
        "Job state: SUCCEEDED",
        "Number of maps: 2",
        "Number of reduces: 2",
        "Map input records=9999",
        "Map output records=19998",
    ];
    let theirs = run(java("org.apache.hadoop.mapred.JobClient").args(["-status", &job]));
    assert_holds(&String::from_utf8(theirs).unwrap(), &status);

    // From here on only the history server has the details, and then only HDFS has the logs.
    let logs = format!(
        "/tmp/logs/alice/*/*/{}/*",
        job.replace("job", "application")
    );
    wait_for("the logs to be aggregated", || {
        let listed = howdah().args(["fs", "-ls", &logs]).output().unwrap();
        let names = String::from_utf8(listed.stdout).unwrap();
        (listed.status.success() && !names.contains(".tmp")).then_some(())
    });
    assert_holds(&job_command(&["-status", &job]), &status);
    let counter = job_command(&["-counter", &job, TASK_COUNTERS, "MAP_INPUT_RECORDS"]);
    assert_eq!(counter, "9999\n");
    assert_holds(&job_command(&["-list", "all"]), &[&job]);
    assert!(!job_command(&["-list"]).contains(&job));
    assert_holds(&job_command(&["-logs", &job]), &["MRAppMaster"]);
    let attempt = job.replace("job", "attempt") + "_m_000000_0";
    let logs = job_command(&["-logs", &job, &attempt]);
    assert!(
        logs.contains("stderr") && !logs.contains("Can not find"),
        "{logs}"
    );
    let page = workspace.local("page.html");
    job_command(&["-report", &job, &page]);
    let shown = [
        "Succeeded",
        "Map 1,",
        "2 reducers",
        "9,999 records",
        "the command line",
    ];
    assert_holds(&fs::read_to_string(page).unwrap(), &shown);
}

#[test]
fn streaming_finds_its_files_and_the_real_java() {
    let workspace = Workspace::with_input(&["b 1\na 2\n", "a 3\nc 4\n"]);
    let script = "test -x \"${JAVA_HOME:-/usr}/bin/javac\" || exit 9\n\
                  echo reporter:counter:own,scripts,1 >&2\n\
                  echo a note from the script >&2\n\
                  sed \"s/ /\\t$(cat unit)/\"\n";
    let files = [("map.sh", script), ("unit.txt", "kg")]
        .map(|(name, text)| workspace.write_local(name, text));
    let ended = workspace.run_on_both(|runner, output| {
        let mut command = howdah();
        command.args(["streaming", runner, "-Dmapreduce.map.output.compress=true"]);
        command.args(["-files", &format!("{}#unit", files.join(","))]);
        command.args(["-input", &workspace.uri("in"), "-output", output]);
        command.args(["-mapper", "sh map.sh", "-reducer", "sort"]);
        command
    });
    assert_eq!(
        workspace.lines("out"),
        ["a\tkg2", "a\tkg3", "b\tkg1", "c\tkg4"]
    );
    assert_eq!(ended.counter("scripts"), 2);
    let job = ended.job();
    let attempt = job.replace("job", "attempt") + "_m_000000_0";
    assert_holds(
        &job_command(&["-logs", &job, &attempt]),
        &["a note from the script"],
    );
}

#[test]
fn secondary_sort() {
    let pairs = |file: i32| -> String {
        let pair = |index| format!("{} {}\n", index % 13 - 6, index * file * 7919 % 1000 - 500);
        (0..2000).map(pair).collect()
    };
    let workspace = Workspace::with_input(&[pairs(1), pairs(2)]);
    let input = workspace.uri("in");
    workspace.run_on_both(|runner, output| {
        stock("secondarysort", &[runner, TWO_REDUCES, &input, output])
    });
}

#[test]
fn terasort_of_rows_made_by_a_job_without_reducers() {
    let workspace = Workspace::with_input(&[""; 0]);
    let rows = workspace.uri("rows");
    Submitter::start(&mut stock("teragen", &["50000", &rows])).succeeds();
    let ended = workspace.run_on_both(|runner, output| {
        stock(
            "terasort",
            &[runner, TWO_REDUCES, "-Dhowdah.memory=1m", &rows, output],
        )
    });
    assert!(!ended.log.contains("Uploading"), "the executable is reused");

    let all = |name| {
        workspace
            .files(name)
            .into_values()
            .flatten()
            .collect::<Vec<u8>>()
    };
    let (rows, sorted) = (all("rows"), all("out"));
    let mut expected: Vec<_> = rows.chunks(100).collect();
    expected.sort();
    assert_eq!(expected.len(), 50_000);
    assert!(expected.concat() == sorted, "the rows are not in order");
}

#[test]
fn a_users_own_program_runs_and_its_panic_reaches_the_terminal() {
    let workspace = Workspace::with_input(&["an ant and a bee\n", "be a bat\n"]);
    let own_job = |option: &str, output: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_own_job"));
        command.args([
            option,
            "-Dmapreduce.map.maxattempts=1",
            &workspace.uri("in"),
            output,
        ]);
        command
    };
    let mut panics = own_job("-Dshapes.forbidden=bat", &workspace.uri("out"));
    let ended = Submitter::start(&mut panics).fails();
    ended.says(&["met the forbidden word bat"]);

    // The same output directory at once, while the first job's master lingers.
    workspace.run_on_both(own_job);
    assert_eq!(
        workspace.lines("out"),
        ["a1\t2", "a2\t1", "a3\t2", "b2\t1", "b3\t2"]
    );
}

#[test]
fn hadoops_java_word_count_is_submitted_by_howdah() {
    let workspace = Workspace::with_input(&["to be or\n", "not to be\n"]);
    let class = |name| format!("org.apache.hadoop.{name}");
    let mut conf = howdah_conf::Configuration::new();
    for (key, value) in [
        ("mapreduce.job.jar", jar("hadoop-mapreduce-examples")),
        (
            "mapreduce.job.map.class",
            class("examples.WordCount$TokenizerMapper"),
        ),
        (
            "mapreduce.job.reduce.class",
            class("examples.WordCount$IntSumReducer"),
        ),
        ("mapreduce.job.output.key.class", class("io.Text")),
        ("mapreduce.job.output.value.class", class("io.IntWritable")),
        (
            "mapreduce.input.fileinputformat.inputdir",
            workspace.uri("in"),
        ),
        (
            "mapreduce.output.fileoutputformat.outputdir",
            workspace.uri("out"),
        ),
    ] {
        conf.set(key, value);
    }
    let file = workspace.local("job.xml");
    conf.write_xml(fs::File::create(&file).unwrap()).unwrap();

    let created = job_command(&["-submit", &file]);
    let job = created.trim().strip_prefix("Created job ").unwrap();
    wait_for(job, || {
        (!job_command(&["-list"]).contains(job)).then_some(())
    });
    assert_holds(&job_command(&["-status", job]), &["Job state: SUCCEEDED"]);
    assert_eq!(
        workspace.lines("out"),
        ["be\t2", "not\t1", "or\t1", "to\t2"]
    );
}

/// The client asks for version 1 and never sees the site file, which comes in the framework archive.
#[test]
fn a_final_committer_version_on_the_masters_node_loses_nothing() {
    let job = GatedJob::new(2, 100, &["r_000001_0"]);
    let workspace = &job.workspace;
    let fixed = "<property><name>mapreduce.fileoutputcommitter.algorithm.version</name>\
                 <value>2</value><final>true</final></property></configuration>";
    let file = site()
        .environment()
        .conf_dir()
        .unwrap()
        .join("mapred-site.xml");
    let text = fs::read_to_string(file).unwrap();
    workspace.write_local("mapred-site.xml", text.replace("</configuration>", fixed));
    let archive = workspace.local("site.tar");
    run(Command::new("tar").args([
        "-cf",
        &archive,
        "-C",
        &workspace.local(""),
        "mapred-site.xml",
    ]));
    run(howdah().args(["fs", "-put", &archive, &workspace.uri("site.tar")]));

    let submitter = job.start(&[
        &format!("mapreduce.application.framework.path={}#framework", workspace.uri("site.tar")),
        &format!(
            "mapreduce.application.classpath=$PWD/framework,$HADOOP_CONF_DIR,{}/share/hadoop/common/*",
            home().display()
        ),
    ]);
    // Only under version 2 does a part file appear before the job's end.
    wait_for("a part file", || {
        workspace.exists("out/part-00000").then_some(())
    });
    job.release("r_000001_0");
    submitter.succeeds();
    job.assert_output_is_right();
}

#[test]
fn encrypted_map_output_holds_no_plaintext() {
    let inputs = numbered_lines(2, 20_000);
    let workspace = Workspace::with_input(&inputs);
    let options = [
        "-Dmapreduce.job.encrypted-intermediate-data=true",
        "-Dhowdah.memory=256k",
    ];
    let mut command = stock("sort", &options);
    let ended =
        Submitter::start(command.args([workspace.uri("in"), workspace.uri("out")])).succeeds();
    assert!(workspace.lines("out") == sorted_lines(inputs.iter().map(String::as_str)));

    let files = map_outputs(&ended.job());
    assert_eq!(files.len(), 2);
    for bytes in files.iter().map(|file| fs::read(file).unwrap()) {
        assert!(bytes.len() > inputs[1].len());
        assert!(!bytes.windows(6).any(|window| window == b"value-"));
    }
}

#[test]
fn a_job_with_no_maps_fits_the_smallest_advised_container() {
    let workspace = Workspace::with_input(&[""]);
    run(howdah().args(["fs", "-rm", &workspace.uri("in/0")]));
    let mut command = stock("sort", &["-Dmapreduce.reduce.memory.mb=512"]);
    let ended =
        Submitter::start(command.args([workspace.uri("in"), workspace.uri("out")])).succeeds();
    // What a node that enforces `yarn.nodemanager.vmem-pmem-ratio` allows.
    let allowed = 1..(512 << 20) * 21 / 10;
    assert!(allowed.contains(&ended.counter("Peak Reduce Virtual memory (bytes)")));
    assert_eq!(
        Vec::from_iter(workspace.files("out").into_keys()),
        ["_SUCCESS", "part-r-00000"]
    );
}
