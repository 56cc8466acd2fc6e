//! One request to a NodeManager's shuffle service.

use std::io::{self, Read};
use std::time::Duration;

use howdah_job::AttemptId;
use howdah_security::ShuffleKey;
use howdah_task::Result;
use howdah_writable::vint;
use ureq::http::{StatusCode, Uri};
use ureq::{Agent, BodyReader};

use super::board::Batch;

/// How much of an error page is shown.
const ERROR_TEXT_LIMIT: u64 = 500;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub(super) struct ShuffleClient<'a> {
    pub agent: Agent,
    pub key: &'a ShuffleKey,
    pub reduce: &'a AttemptId,
}

pub(super) enum Reply {
    /// For each map, in the order asked for, a header and its segment.
    Segments(BodyReader<'static>),
    /// The node has too many connections; ask again after this long.
    Busy(Duration),
}

pub(super) struct SegmentHeader {
    pub stored_len: u64,
    pub raw_len: u64,
}

impl ShuffleClient<'_> {
    /// Asks for a batch. Each side proves that it has the job's shuffle key.
    pub(super) fn request(&self, batch: &Batch) -> Result<Reply> {
        let base: Uri = batch.url.parse()?;
        let port = base.port_u16().ok_or("its address has no port")?;
        let maps: Vec<String> = batch.maps.iter().map(AttemptId::to_string).collect();
        let (job, partition) = (self.reduce.job(), self.reduce.task().index());
        let target = format!(
            "/mapOutput?job={job}&reduce={partition}&map={}",
            maps.join(",")
        );
        let hash = self.key.url_hash(port, &target);
        let request = self
            .agent
            .get(format!("{}{target}", batch.url.trim_end_matches('/')));
        let request = request
            .header("name", "mapreduce")
            .header("version", "1.0.0");
        let (head, body) = request.header("UrlHash", &hash).call()?.into_parts();

        let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        match head.status {
            StatusCode::OK
                if header("ReplyHash").is_some_and(|reply| self.key.verify(&hash, reply)) =>
            {
                Ok(Reply::Segments(body.into_reader()))
            }
            StatusCode::OK => Err("the server does not have the job's shuffle key".into()),
            StatusCode::TOO_MANY_REQUESTS => {
                // Unlike HTTP's, this header counts milliseconds.
                let millis = header("Retry-After").and_then(|text| text.parse().ok());
                Ok(Reply::Busy(
                    Duration::from_millis(millis.unwrap_or(1000)).min(LONGEST_WAIT),
                ))
            }
            status => {
                let mut text = Vec::new();
                body.into_reader()
                    .take(ERROR_TEXT_LIMIT)
                    .read_to_end(&mut text)?;
                Err(format!("{status}: {}", String::from_utf8_lossy(&text)).into())
            }
        }
    }

    /// Reads the header of the next segment, which must be `map`'s for this reduce.
    pub(super) fn read_header(
        &self,
        input: &mut impl Read,
        map: &AttemptId,
    ) -> io::Result<SegmentHeader> {
        let unexpected = || {
            io::Error::new(
                io::ErrorKind::InvalidData,
                "the reply holds another segment",
            )
        };
        let mut expected = Vec::new();
        vint::write_text(&mut expected, map.to_string());
        let mut name = vec![0; expected.len()];
        input.read_exact(&mut name)?;
        let mut number = || u64::try_from(vint::read_from(input)?).map_err(|_| unexpected());
        let (stored_len, raw_len, partition) = (number()?, number()?, number()?);
        if name != expected || partition != u64::from(self.reduce.task().index()) {
            return Err(unexpected());
        }
        Ok(SegmentHeader {
            stored_len,
            raw_len,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use howdah_conf::Configuration;
    use howdah_job::{JobId, TaskKind};

    use super::*;
    use crate::http::{self, Scheme};

    #[test]
    fn a_reply_that_is_not_signed_with_the_jobs_key_is_refused() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let hash = head.iter().find_map(|line| line.strip_prefix("urlhash: "));
            let reply = ShuffleKey::from_bytes("another key").hash(hash.unwrap());
            write!(stream, "HTTP/1.1 200 OK\r\nReplyHash: {reply}\r\n\r\n").unwrap();
        });
        let attempt = |kind| JobId::new("1", 1).task(kind, 0).attempt(0);
        let client = ShuffleClient {
            agent: http::agent(
                &Configuration::new(),
                Scheme::Http,
                LONGEST_WAIT,
                LONGEST_WAIT,
            )
            .unwrap(),
            key: &ShuffleKey::from_bytes("the job's key"),
            reduce: &attempt(TaskKind::Reduce),
        };
        let maps = vec![attempt(TaskKind::Map)];
        let error = client
            .request(&Batch { url, maps })
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains("shuffle key"), "{error}");
    }
}
