//! The client against scripted loopback servers. The cluster tests show that Hadoop agrees.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use howdah_conf::Configuration;
use howdah_rpc::{Client, Error};
use howdah_security::User;
use prost::Message;

#[derive(Clone, PartialEq, Message)]
struct RequestHeader {
    #[prost(sint32, tag = "3")]
    call_id: i32,
    #[prost(sint32, tag = "5")]
    retry_count: i32,
}

#[derive(Clone, PartialEq, Message)]
struct ResponseHeader {
    #[prost(int32, tag = "1")]
    call_id: i32,
    #[prost(int32, tag = "2")]
    status: i32,
    #[prost(string, tag = "4")]
    class: String,
    #[prost(string, tag = "5")]
    message: String,
}

/// What a server does with the one call that it reads from a connection, before closing it.
enum Step {
    Answer(&'static str),
    Throw(&'static str, &'static str),
    Send(&'static [u8]),
}

fn read_packet(stream: &mut TcpStream) -> Vec<u8> {
    let mut length = [0; 4];
    stream.read_exact(&mut length).unwrap();
    let mut packet = vec![0; u32::from_be_bytes(length) as usize];
    stream.read_exact(&mut packet).unwrap();
    packet
}

/// Gives the server's address, and each call's id and retry count.
fn serve(steps: Vec<Step>) -> (String, Receiver<(i32, i32)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (seen, calls) = mpsc::channel();
    std::thread::spawn(move || {
        for step in steps {
            let (mut stream, _) = listener.accept().unwrap();
            stream.read_exact(&mut [0; 7]).unwrap();
            let (_context, call) = (read_packet(&mut stream), read_packet(&mut stream));
            let RequestHeader {
                call_id,
                retry_count,
            } = Message::decode_length_delimited(&call[..]).unwrap();
            let _ = seen.send((call_id, retry_count));
            let reply = |status, class: &str, message: &str, value: &str| {
                let header = ResponseHeader {
                    call_id,
                    status,
                    class: class.into(),
                    message: message.into(),
                };
                let mut body = header.encode_length_delimited_to_vec();
                body.extend(value.to_owned().encode_length_delimited_to_vec());
                [&(body.len() as u32).to_be_bytes()[..], &body].concat()
            };
            let bytes = match step {
                Step::Answer(value) => reply(0, "", "", value),
                Step::Throw(class, message) => reply(1, class, message, ""),
                Step::Send(bytes) => bytes.to_vec(),
            };
            stream.write_all(&bytes).unwrap();
        }
    });
    (address, calls)
}

fn client(addresses: &[&str]) -> Client {
    let user = User::remote("alice").unwrap();
    Client::new(
        &Configuration::new(),
        &user,
        "Test",
        addresses.iter().copied(),
    )
    .unwrap()
}

fn ask(client: &Client) -> Result<String, Error> {
    client.call("ask", &())
}

const STANDBY: Step = Step::Throw("org.apache.hadoop.ipc.StandbyException", "not active");

#[test]
fn fails_over_and_repeats_a_call_under_its_own_id() {
    let (standby, _) = serve(vec![STANDBY]);
    let (active, calls) = serve(vec![Step::Answer("first"), Step::Answer("second")]);
    let client = client(&[&standby, &active]);
    assert_eq!(ask(&client).unwrap(), "first");
    // The server has closed that connection, as it would an idle one.
    assert_eq!(ask(&client).unwrap(), "second");
    assert_eq!(calls.iter().collect::<Vec<_>>(), [(0, 1), (1, 1)]);
}

#[test]
fn waits_for_a_server_to_become_active_only_if_patient() {
    let (address, _) = serve(vec![STANDBY, STANDBY, STANDBY, Step::Answer("active")]);
    assert!(
        ask(&client(&[&address]))
            .unwrap_err()
            .is_remote("StandbyException")
    );
    let patient = client(&[&address]).with_patience(Duration::from_secs(30));
    assert_eq!(ask(&patient).unwrap(), "active");
}

#[test]
fn an_exception_is_not_retried_and_loses_its_stack_trace() {
    let (address, _) = serve(vec![Step::Throw(
        "java.io.IOException",
        "Too big\n\tat A.b(A.java:1)\n",
    )]);
    let error = ask(&client(&[&address]).with_patience(Duration::from_secs(30))).unwrap_err();
    assert_eq!(error.to_string(), "Too big (IOException)");
}

#[test]
fn a_malformed_reply_names_its_fault() {
    for (bytes, fault) in [
        (&b"HTTP/1.1 400 Bad Request\r\n"[..], "web port"),
        (b"\x7f\xff\xff\xff", "ipc.maximum.response.length"),
        (b"\x01\x00\x00\x00short", "closed the connection"),
        (b"\x00\x00\x00\x03\x02\x08\x09", "another call"),
        (b"\x00\x00\x00\x01\x7f", "bad reply"),
    ] {
        let (address, _) = serve(vec![Step::Send(bytes)]);
        let error = ask(&client(&[&address])).unwrap_err().to_string();
        assert!(error.contains(fault) && error.contains(&address), "{error}");
    }
}

#[test]
fn security_that_cannot_be_given_is_refused() {
    for (key, value) in [
        ("hadoop.security.authentication", "kerberos"),
        ("hadoop.rpc.protection", "privacy,integrity"),
    ] {
        let mut conf = Configuration::new();
        conf.set(key, value);
        let user = User::remote("alice").unwrap();
        let client = Client::new(&conf, &user, "Test", ["127.0.0.1:0"]).unwrap();
        // Patience would hold it here if it were taken for a network fault.
        let error = ask(&client.with_patience(Duration::MAX)).unwrap_err();
        assert!(error.to_string().contains(key), "{error}");
    }
}
