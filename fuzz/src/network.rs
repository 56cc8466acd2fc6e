//! What servers reply. The server is a thread of this process, on the loopback interface.

use std::io::{self, Write};
use std::net::{Shutdown, SocketAddr, TcpListener};
use std::sync::{LazyLock, Mutex};

use howdah_conf::Configuration;
use howdah_rpc::Client;
use howdah_security::{Token, User};

/// All that the server says on its next connection.
static REPLY: Mutex<Vec<u8>> = Mutex::new(Vec::new());

static SERVER: LazyLock<SocketAddr> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let _ = client.write_all(&REPLY.lock().unwrap());
            let _ = client.shutdown(Shutdown::Write);
            let _ = io::copy(&mut client, &mut io::sink());
        }
    });
    address
});

pub(crate) fn rpc_seeds() -> Vec<Vec<u8>> {
    // Protobuf fields, and messages with their length in front. All are under 128 bytes.
    let sized = |message: &[u8]| [&[message.len() as u8], message].concat();
    let field = |number: u8, bytes: &[u8]| [vec![number << 3 | 2], sized(bytes)].concat();
    let packet = |header: &[u8], body: &[u8]| {
        let packet = [sized(header), sized(body)].concat();
        [&(packet.len() as u32).to_be_bytes(), &packet[..]].concat()
    };
    let sasl = |body: &[u8]| packet(b"\x08\xdf\xff\xff\xff\x0f\x10\x00", body);
    let offer = [
        field(1, b"TOKEN"),
        field(2, b"DIGEST-MD5"),
        field(5, br#"realm="r",nonce="n",qop="auth""#),
    ];
    let negotiate = sasl(&[b"\x10\x01".to_vec(), field(4, &offer.concat())].concat());
    let success = sasl(&[b"\x10\x00".to_vec(), field(3, b"rspauth=0")].concat());
    let failure = [
        b"\x08\x00\x10\x01".to_vec(),
        field(4, b"a.B"),
        field(5, b"why\n\tat c"),
    ];
    vec![
        [vec![0], packet(b"\x08\x00\x10\x00", b"value")].concat(),
        [vec![0], packet(&failure.concat(), b"")].concat(),
        [vec![1], negotiate, success].concat(),
    ]
}

/// A byte that says whether the client has a token, then what the server sends.
pub(crate) fn rpc(input: &[u8]) {
    let Some((&choice, reply)) = input.split_first() else {
        return;
    };
    *REPLY.lock().unwrap() = reply.to_vec();
    let (conf, user) = (Configuration::new(), User::remote("alice").unwrap());
    let mut client = Client::new(&conf, &user, "Protocol", [SERVER.to_string()]).unwrap();
    if choice % 2 == 1 {
        client = client.with_token(Token::new(b"id", b"password", "KIND", "service"));
    }
    let _ = client.call_writable(b"").map_err(|error| error.to_string());
}

pub(crate) const UMBILICAL_REPLIES: &[&[u8]] = &[
    // One map's completion event.
    b"\0\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\x01\x011\x03MAP\0\x01\x09SUCCEEDED\0\0\0\x08http://h\0\0",
    // An assignment, as far as its status.
    b"\0\x01\x01\x01j\0\0\0\0\0\0\0\0\0\0\0\x01\x011\x03MAP\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\x01\x011\x03MAP",
    // Counters of each kind of group.
    b"\x01\x02\0\0\x01\0\x05\x01\x01\0\0\0\x01F\x01\0\x05\x01\x01g\x01g\x01\x01n\x01\x01n\x05",
    b"\0\x07boolean\x01",
];

pub(crate) const CLUSTER_TEXTS: &[&str] = &[
    "application_1700000000000_0001",
    "A=1,B=$A/$C:$",
    "[Mon 1 May] Application is Activated. Details : AM Partition",
    "Error: x\n./.howdah/bin/java: cannot execute binary file",
];
