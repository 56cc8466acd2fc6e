//! Job records, and the page that is made from one.

use howdah_conf::Configuration;
use howdah_history::{JobRecord, Journal, Step};
use howdah_job::{Counters, InputCounter, JobId, JobState, JobStatus, TaskCounter, TaskKind};

const SECRET: &str = "hunter2";

/// A job with `text` wherever its user may put some.
fn record(text: &str, state: JobState, reduces: u32, figure: u64) -> JobRecord {
    let (id, journal) = (JobId::new("local1", 1), Journal::default());
    let task = id.task(TaskKind::Map, 0);
    let mut counters = Counters::new();
    counters.add(text, text, 1);
    counters.increment(InputCounter::BytesRead, figure);
    counters.increment(TaskCounter::ReduceInputRecords, figure);
    journal.enter(Step::Map);
    drop(journal.begin(Step::Map, Some(0), Some(text.to_owned())));
    journal.log(&task, text);
    journal.set_budget(figure);
    journal.set_spills(1, figure);
    (0..reduces).for_each(|task| journal.reduced(task, &counters, figure));

    let mut status = JobStatus::new(id, state);
    (status.maps, status.reduces, status.name) = (1, reduces, text.to_owned());
    (status.failure, status.failed_attempt) = (Some(text.to_owned()), Some(task.attempt(0)));
    let mut conf = Configuration::new();
    conf.set("db.password", SECRET);
    conf.set_from("note", text, "the command line");
    journal.record(&status, &counters).with_settings(&conf)
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let records = [
        record("a", JobState::Failed, 1, 500_000),
        record("b", JobState::Succeeded, 11, i64::MAX as u64),
    ];
    let json = |record| serde_json::to_vec(record).unwrap();
    records.iter().map(json).collect()
}

/// Whatever is read as a record can be shown in every way.
pub(crate) fn records(input: &[u8]) {
    if let Ok(record) = serde_json::from_slice::<JobRecord>(input) {
        let _ = (record.page(), record.summary.status());
        record.write_log(None, &mut Vec::new()).unwrap();
    }
}

pub(crate) const TEXTS: &[&str] = &[
    "</style><script>alert('hunter2')</script><!--",
    "curl --password  x s3a://me:pw@b\nTOKEN=\"a b\" ${db.password}",
];

/// Users' text adds no markup to the page, and takes no secret into the record.
pub(crate) fn page_text(input: &[u8]) {
    let markup = |record: &JobRecord| {
        let page = record.page();
        // Whether a bar is wide enough for a name depends on the clock.
        let (before, _) = page.split_once("id=\"timeline\"").unwrap();
        let (_, after) = page.split_once("id=\"reducers\"").unwrap();
        let marks = [before, after].map(|html| html.matches(['<', '"']).count());
        (
            marks,
            page.matches("<!").count(),
            page.matches("<script").count(),
        )
    };
    let text = format!("x{}", String::from_utf8_lossy(input));
    let [plain, given] = ["x", &text].map(|text| record(text, JobState::Failed, 1, 1));
    assert_eq!(markup(&given), markup(&plain));
    assert!(!serde_json::to_string(&given).unwrap().contains(SECRET));
}
