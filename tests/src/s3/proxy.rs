//! A go-between that records requests to the server, and spoils some.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::thread;

/// What happens to one request.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The server answers it.
    None,
    /// It gets this status and body, and never reaches the server.
    Answer(u16, String),
    /// It gets a 200 with these headers and no body, and never reaches the server.
    Headers(Vec<(&'static str, &'static str)>),
    /// The connection closes before the server sees it.
    LostRequest,
    /// The server carries it out, and the connection closes with no answer.
    LostAnswer,
    /// The server carries it out, and the connection closes near the end of the answer.
    CutAnswer,
}

impl Fault {
    /// An error in S3's form.
    pub fn error(status: u16, code: &str) -> Self {
        let body = format!("<Error><Code>{code}</Code><Message>Injected.</Message></Error>");
        Self::Answer(status, body)
    }
}

/// A request that came to a [`Proxy`].
#[derive(Clone, Debug)]
pub struct Request {
    /// The method, path and query.
    pub line: String,
    headers: Vec<(String, String)>,
}

impl Request {
    /// The header with this lower-case name.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(found, _)| found == name);
        found.map(|(_, value)| &**value)
    }

    /// The bytes that it asks for, if it asks for some.
    pub fn range(&self) -> Option<Range<usize>> {
        let (first, last) = self
            .header("range")?
            .strip_prefix("bytes=")?
            .split_once('-')?;
        Some(first.parse().ok()?..last.parse::<usize>().ok()? + 1)
    }

    /// Whether it has this method, and `text` in its path or query.
    pub fn is(&self, method: &str, text: &str) -> bool {
        self.line.starts_with(method) && self.line.contains(text)
    }
}

/// Listens on loopback until the process ends.
pub struct Proxy {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Proxy {
    /// `decide` is given each request, and how many with the same line have come before it.
    pub fn start(decide: impl Fn(&Request, usize) -> Fault + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let log = Arc::clone(&proxy.requests);
        let decide = Arc::new(move |request: &Request| {
            let mut log = log.lock().unwrap();
            let earlier = log.iter().filter(|seen| seen.line == request.line).count();
            log.push(request.clone());
            drop(log);
            decide(request, earlier)
        });
        thread::spawn(move || {
            for client in listener.incoming() {
                let decide = Arc::clone(&decide);
                thread::spawn(move || serve(&client?, &*decide));
            }
        });
        proxy
    }

    /// Passes everything on.
    pub fn faithful() -> Self {
        Self::start(|_, _| Fault::None)
    }

    /// Spoils four tries in every five of each request, each in a different way.
    pub fn hostile() -> Self {
        Self::start(
            |request, earlier| match (earlier + request.line.len()) % 5 {
                0 => Fault::error(503, "SlowDown"),
                1 => Fault::LostRequest,
                2 => Fault::LostAnswer,
                3 => Fault::CutAnswer,
                _ => Fault::None,
            },
        )
    }

    /// Its `http://` address.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The settings that send requests through it, and retry them at once.
    pub fn settings(&self) -> [(&str, &str); 4] {
        [
            ("endpoint", &self.url),
            ("retry.limit", "40"),
            ("retry.interval", "0ms"),
            ("retry.throttle.interval", "0ms"),
        ]
    }

    /// What has come so far.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The ranges that have been asked for, from the lowest up, each once.
    pub fn ranges(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::from_iter(self.requests().iter().filter_map(Request::range));
        ranges.sort_by_key(|range| (range.start, range.end));
        ranges.dedup();
        ranges
    }
}

/// Serves one request, and closes the connection.
fn serve(mut client: &TcpStream, decide: &dyn Fn(&Request) -> Fault) -> io::Result<()> {
    let mut input = BufReader::new(client);
    let lines = (&mut input)
        .lines()
        .take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head = lines.collect::<io::Result<Vec<_>>>()?;
    let (line, headers) = head.split_first().ok_or(io::ErrorKind::UnexpectedEof)?;
    let headers = headers.iter().filter_map(|header| header.split_once(": "));
    let request = Request {
        line: line.trim_end_matches(" HTTP/1.1").to_owned(),
        headers: headers
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            .collect(),
    };
    let mut body = vec![
        0;
        request
            .header("content-length")
            .map_or(0, |len| len.parse().unwrap())
    ];
    input.read_exact(&mut body)?;

    let fault = match decide(&request) {
        Fault::LostRequest => return Ok(()),
        Fault::Answer(status, text) => return client.write_all(&answer(status, &[], &text)),
        Fault::Headers(headers) => return client.write_all(&answer(200, &headers, "")),
        fault => fault,
    };
    let mut server = TcpStream::connect(super::address())?;
    server.write_all(format!("{}\r\nconnection: close\r\n\r\n", head.join("\r\n")).as_bytes())?;
    server.write_all(&body)?;
    let answer = read_answer(BufReader::new(server), request.is("HEAD", ""))?;
    let kept = match fault {
        Fault::LostAnswer => 0,
        Fault::CutAnswer => answer.len() - answer.len() / 10,
        _ => answer.len(),
    };
    client.write_all(&answer[..kept])
}

fn answer(status: u16, headers: &[(&str, &str)], body: &str) -> Vec<u8> {
    let headers = headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\r\n"));
    let (headers, len) = (String::from_iter(headers), body.len());
    let head = format!("HTTP/1.1 {status} Injected\r\n{headers}connection: close");
    format!("{head}\r\ncontent-length: {len}\r\n\r\n{body}").into()
}

/// Reads an answer by its framing, since SeaweedFS sometimes takes minutes to close the connection.
fn read_answer(mut server: impl BufRead, is_head: bool) -> io::Result<Vec<u8>> {
    let mut answer = Vec::new();
    while !answer.ends_with(b"\r\n\r\n") && server.read_until(b'\n', &mut answer)? > 0 {}
    let head = String::from_utf8_lossy(&answer).to_lowercase();
    let len = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    if head.contains("transfer-encoding: chunked") {
        while !answer.ends_with(b"\r\n0\r\n\r\n") && server.read_until(b'\n', &mut answer)? > 0 {}
    } else if !is_head {
        server.take(len.unwrap_or(0)).read_to_end(&mut answer)?;
    }
    Ok(answer)
}
